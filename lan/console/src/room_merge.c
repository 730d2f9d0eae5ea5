/* Two rooms with one name merge once their hosts, the rivals, are linked:
 *
 *   1. The rival with the lower id decides for both (isl_meet_rivals). If each decided, the delay between them could make
 *      both stay, or both go.
 *   2. The loser follows the winner (isl_yield_to), and its members follow its STATUS.
 *   3. The winner reserves seats for them in their old order (isl_absorb_losers), and seats none of them before that
 *      (isl_held_by_rival). */
#include "room_election.h"

#include "room_timers.h"

static bool ours_to_decide(const isl_election *e, const isl_contact *c) { return isl_claims(c) && c->id > e->self; }

/* The longer service wins. Hosts that began together, as two successors do, go by who has been in the room longer. */
static bool outranks_us(const isl_election *e, const isl_contact *rival)
{
	if (rival->peer->hello.guest)
		return false;
	/* A roster gives ages and not times, so these are on our clock. */
	isl_ms rival_serving_since = rival->standing.roster_at - rival->standing.roster.served;
	isl_ms rival_present_since = rival->standing.roster_at - rival->standing.roster.present;
	isl_ms lead = e->serving_since - rival_serving_since;
	if (isl_max(lead, -lead) >= SAME_SERVICE)
		return lead > 0;
	return rival_present_since < e->present_since;
}

/* Should the winner go away, our own roster's line comes after it. */
void isl_yield_to(isl_election *e, isl_id winner)
{
	e->line[0] = winner;
	e->line_size = 1 + isl_succession(&e->roster, e->line + 1);
	e->patient_since = e->mesh->now;
	e->doubt_since = 0;
	e->seated = false;
	isl_choose(e, winner);
}

void isl_meet_rivals(isl_election *e)
{
	EACH_CONTACT(rival, e->contacts) {
		if (ours_to_decide(e, rival) && outranks_us(e, rival)) {
			isl_yield_to(e, rival->id);
			return;
		}
	}
	EACH_CONTACT(loser, e->contacts) {
		if (ours_to_decide(e, loser) && !loser->standing.told_to_yield) {
			isl_publish(e); /* a YIELD counts only after a claim */
			isl_tell(e->mesh, loser, (isl_control){.kind = ISL_CONTROL_YIELD, .number = loser->standing.roster.term});
			loser->standing.told_to_yield = true;
		}
	}
}

bool isl_held_by_rival(const isl_election *e, isl_id id)
{
	EACH_CONTACT(rival, e->contacts)
		if (isl_claims(rival) && isl_has_seat(&rival->standing.roster, id))
			return true;
	return false;
}

/* Whether a contact was a host a moment ago, follows us now, and has not been absorbed. */
static bool just_yielded(const isl_election *e, const isl_contact *c)
{
	return isl_chooses_us(e, c) && c->standing.deposed_at && e->mesh->now <= c->standing.deposed_at + RESERVE_TIME;
}

void isl_absorb_losers(isl_election *e)
{
	EACH_CONTACT(c, e->contacts) {
		if (!just_yielded(e, c))
			continue;
		c->standing.deposed_at = 0;
		for (int i = 0; i < c->standing.roster.count; i++)
			isl_add_seat(e, c->standing.roster.seats[i]);
	}
}
