/* Two hosts that are more than one detour apart cannot merge. Their members then act for themselves: one that reaches both
 * goes over to the senior. So everyone within one detour of that host ends up in its room. */
#include "room_election.h"

#include "room_timers.h"

/* Judges two hosts so that all their members come to the same result, also where the hosts started in the same moment. */
static bool prefer(const isl_contact *rival, const isl_contact *host)
{
	isl_seniority a = isl_seniority_of(rival);
	isl_seniority b = isl_seniority_of(host);
	bool level = isl_began_together(a, b) && isl_distance(a.present_since, b.present_since) < SAME_PRESENCE;
	return level ? rival->id < host->id : isl_outranks(a, b);
}

bool isl_defect(isl_election *e, const isl_contact *host)
{
	EACH_CONTACT(rival, e->contacts) {
		if (rival == host || !isl_claims(rival) || !prefer(rival, host))
			continue;
		/* Ages are measured with some error, which must not send us to and fro. */
		bool been_there = rival->id == e->forsaken.id && rival->standing.roster.term == e->forsaken.term;
		bool may_yet_merge = e->mesh->now < isl_max(rival->standing.claimed_at, host->standing.claimed_at) + DEFECT_TIME;
		if (been_there || may_yet_merge)
			continue;
		e->forsaken = (isl_host){host->id, host->standing.roster.term};
		isl_yield_to(e, rival->id);
		return true;
	}
	return false;
}
