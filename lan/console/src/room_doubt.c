/* The host that has served longer wins a merge. One that was cut off or asleep must not win by that time over the host that
 * its members have since agreed on. This file finds out when that may be so. */
#include "room_election.h"

#include "room_timers.h"

void isl_restart_count(isl_election *e)
{
	e->serving_since = e->present_since = e->mesh->now;
	e->doubt_since = 0;
	if (isl_hosting(e))
		isl_roster_changed(e);
}

/* It listens like a newcomer, unless it was a host that had nobody to lose. */
void isl_start_afresh(isl_election *e, bool was_alone)
{
	isl_restart_count(e);
	if (was_alone && isl_hosting(e))
		return;
	isl_choose(e, 0);
	e->seated = false;
	e->line_size = e->roster.count = 0;
	isl_want_roster(e);
	e->listen_until = e->mesh->now + LISTEN_AFTER_STALL;
}

/* A member has given up on its host. The host may have slept with its clock stopped, so it makes no claim until another
 * member answers. */
void isl_doubt(isl_election *e)
{
	if (!isl_hosting(e) || isl_in_doubt(e))
		return;
	e->doubt_since = e->mesh->now;
	EACH_CONTACT(c, e->contacts) {
		c->standing.doubt_packet = isl_link_next_number(&c->peer->link);
		isl_mesh_ping(c->peer);
	}
}

static bool some_member_vouches(const isl_election *e)
{
	EACH_CONTACT(c, e->contacts)
		if (c->arrived && isl_link_answered_since(&c->peer->link, c->standing.doubt_packet))
			return true;
	return false;
}

/* A doubt ends once a member has answered, or none will. */
void isl_resolve_doubt(isl_election *e)
{
	if (!isl_in_doubt(e))
		return;
	if (some_member_vouches(e))
		e->doubt_since = 0;
	else if (!isl_any_member(e->contacts) || e->mesh->now >= e->doubt_since + DOUBT_TIME)
		isl_restart_count(e);
}
