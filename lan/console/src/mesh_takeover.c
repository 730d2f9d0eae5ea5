/* A carrier that has gone silent may have failed, or the air may be jammed. A second carrier would make a jam worse. So its
 * successor asks it, and another member as a witness, and takes over only if the witness alone answers. */
#include "mesh_parts.h"

/* When the carrier will have been silent for too long. One outage excuses it. More do not: without its bundles, each gap
 * between other members' packets looks like one. */
static isl_ms overdue_at(isl_mesh *mesh, const isl_peer *carrier)
{
	isl_carriage *c = &mesh->carriage;
	if (!carrier)
		return c->carrier_lost_at;
	if (c->excused_at <= carrier->link.heard_at)
		c->excused_at = mesh->strain.air.outage_end;
	return isl_max(carrier->link.heard_at, c->excused_at) + isl_longest_silence(c);
}

static void ask_witness(isl_mesh *mesh, isl_peer *carrier)
{
	isl_peer *witness = isl_last_heard(mesh);
	if (!witness || witness->id == mesh->carriage.doubt.witness)
		witness = isl_next_to_probe(mesh);
	if (!witness)
		return;
	mesh->carriage.doubt = (isl_carrier_doubt){.witness = witness->id, .packet = isl_link_next_number(&witness->link), .asked_at = mesh->now};
	isl_probe_link(mesh, carrier);
	isl_probe_link(mesh, witness);
}

static bool witnessed_failure(isl_mesh *mesh, isl_peer *carrier)
{
	isl_carrier_doubt *d = &mesh->carriage.doubt;
	if (d->witnessed_at)
		return mesh->now >= d->witnessed_at + isl_max((d->witnessed_at - d->asked_at) / 2, CARRIER_GRACE + mesh->carriage.pace);
	const isl_peer *witness = isl_find_linked(mesh, d->witness);
	bool on_the_same_link = witness && witness->linked_at <= d->asked_at;
	if (on_the_same_link && isl_link_answered_since(&witness->link, d->packet))
		d->witnessed_at = mesh->now;
	else if (!on_the_same_link || mesh->now >= d->asked_at + 2 * isl_max(isl_probe_pace(mesh), isl_air_trip(&mesh->strain.air)))
		ask_witness(mesh, carrier);
	return false;
}

static bool carrier_has_failed(isl_mesh *mesh, isl_peer *carrier)
{
	isl_ms overdue_for = mesh->now - overdue_at(mesh, carrier);
	if (overdue_for < 0 || overdue_for < isl_wait_for_turn(mesh, TAKE_OVER_STEP)) {
		mesh->carriage.doubt = (isl_carrier_doubt){0};
		return false;
	}
	return !carrier || witnessed_failure(mesh, carrier);
}

void isl_watch_carrier(isl_mesh *mesh)
{
	isl_peer *carrier = isl_find_carrier(mesh);
	bool better_placed = carrier && isl_own_rank(mesh).grade < isl_peer_rank(carrier).grade && mesh->now >= mesh->carriage.since + USURP_TIME;
	if (better_placed || carrier_has_failed(mesh, carrier))
		isl_start_carrying(mesh);
}
