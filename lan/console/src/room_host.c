/* Becoming host, and being it. */
#include "room_election.h"

/* The roster has its seats. */
static void become_host(isl_election *e)
{
	e->roster.term = (uint32_t)e->mesh->config.random();
	e->serving_since = e->mesh->now;
	e->seated = true;
	memset(e->reserved_until, 0, sizeof e->reserved_until);
	isl_want_roster(e);
	isl_choose(e, e->self);
	EACH_CONTACT(c, e->contacts)
		c->standing.told_to_yield = c->standing.told_full = false;
}

void isl_found(isl_election *e)
{
	if (!e->roster.max_members) /* after a stall the limit stands, since smaller members may return */
		e->roster.max_members = e->capacity;
	e->roster.count = 1;
	e->roster.seats[0] = (isl_seat){.id = e->self};
	e->present_since = e->mesh->now;
	become_host(e);
}

static bool in_line(const isl_election *e, isl_id id)
{
	for (size_t i = 0; i < e->line_size; i++)
		if (e->line[i] == id)
			return true;
	return false;
}

static bool is_present(const isl_election *e, isl_id id)
{
	return id == e->self || isl_find_contact(e->contacts, id) || e->mesh->now < isl_mesh_hope_until(e->mesh, id);
}

/* It keeps the seats of those behind this member in the line. Whoever was passed over asks again. */
void isl_take_over(isl_election *e)
{
	isl_roster *roster = &e->roster;
	uint8_t kept = 0;
	for (int i = 0; i < roster->count; i++) {
		isl_seat seat = roster->seats[i];
		if (!in_line(e, seat.id))
			continue;
		isl_mesh_dial(e->mesh, seat.id, ISL_NO_ADDRESS);
		if (is_present(e, seat.id))
			roster->seats[kept++] = seat;
	}
	roster->count = kept;
	become_host(e);
}

isl_step isl_preside(isl_election *e)
{
	isl_resolve_doubt(e);
	if (isl_in_doubt(e))
		return ISL_SETTLED;
	isl_meet_rivals(e);
	if (!isl_hosting(e))
		return ISL_LOOK_AGAIN;
	isl_absorb_losers(e);
	isl_free_seats(e);
	EACH_CONTACT(c, e->contacts) {
		bool asks = isl_chooses_us(e, c) && !isl_has_seat(&e->roster, c->id);
		if (asks && !isl_held_by_rival(e, c->id))
			isl_admit(e, c);
	}
	return ISL_SETTLED;
}
