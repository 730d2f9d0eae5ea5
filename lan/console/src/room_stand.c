/* Telling the others where this member stands. */
#include "room_election.h"

static uint32_t age_of(const isl_election *e, isl_ms then) { return (uint32_t)isl_min(e->mesh->now - then, UINT32_MAX); }

/* Gives a host's roster today's ages and addresses. */
static void refresh_roster(isl_election *e)
{
	e->roster.served = age_of(e, e->serving_since);
	e->roster.present = age_of(e, e->present_since);
	for (isl_seat *seat = e->roster.seats; seat < e->roster.seats + e->roster.count; seat++) {
		const isl_contact *c = isl_find_contact(e->contacts, seat->id);
		if (seat->id == e->self)
			isl_set_seat_address(seat, ISL_NO_ADDRESS);
		else if (c && isl_peer_address(c->peer).port)
			isl_set_seat_address(seat, isl_peer_address(c->peer));
	}
}

static isl_chain make_stand(isl_election *e)
{
	if (!isl_hosting(e)) {
		isl_control status = {.kind = ISL_CONTROL_STATUS, .number = e->choice, .address = isl_mesh_address_of(e->mesh, e->choice)};
		return isl_make_control(e->mesh, status);
	}
	refresh_roster(e);
	return isl_make_control(e->mesh, (isl_control){.kind = ISL_CONTROL_ROSTER, .roster = &e->roster});
}

void isl_publish(isl_election *e)
{
	isl_chain entry = 0;
	if (isl_in_doubt(e))
		return;
	EACH_CONTACT(c, e->contacts) {
		if (isl_knows_our_stand(e, c))
			continue;
		if (!entry)
			entry = make_stand(e);
		isl_mesh_queue(c->peer, entry, ISL_LATEST);
		c->standing.told_version = e->version;
	}
	isl_mesh_release_entry(e->mesh, entry);
}
