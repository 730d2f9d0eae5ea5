/* Notices that the radio has stopped, as it does for a scan or a microwave oven. Frames are then not lost but kept, and whatever
 * is sent meanwhile must cross the air before anything fresh can. So the links send nothing until something is heard, but for a
 * probe on one of them now and then. Silence is judged only by a poll that has emptied the socket, never between two. */
#include "mesh_parts.h"

/* Whether nothing has come for longer than is usual. */
static bool is_silent(const isl_mesh *mesh)
{
	const isl_outage *o = &mesh->outage;
	isl_ms usual = isl_max(o->longest_gap, o->longest_before);
	bool unusual = mesh->now - o->heard_at > usual + usual / 2 + SILENCE_MARGIN;
	return unusual && mesh->strain.links >= OUTAGE_LINKS && mesh->stage == ISL_PLAYING;
}

void isl_note_heard(isl_mesh *mesh, isl_id from)
{
	isl_outage *o = &mesh->outage;
	if (mesh->now >= o->period_end) {
		o->longest_before = o->longest_gap;
		o->longest_gap = 0;
		o->period_end = mesh->now + GAP_PERIOD;
	}
	isl_ms silent_until = mesh->now - mesh->strain.own_wait;
	bool answered_at_once = o->probed_at && silent_until < o->probed_at + REAL_OUTAGE + (mesh->strain.prompt ? 0 : ISL_POLL_WAIT);
	bool was_outage = o->holding && !answered_at_once && silent_until >= o->heard_at + REAL_OUTAGE;
	if (was_outage)
		mesh->strain.air.outage_end = mesh->now;
	else
		o->longest_gap = isl_max(o->longest_gap, mesh->now - o->heard_at);
	o->heard_at = mesh->now;
	o->holding = false;
	if (from)
		o->heard_last = from;
}

void isl_probe_link(isl_mesh *mesh, isl_peer *peer)
{
	if (!mesh->outage.probed_at)
		mesh->outage.probed_at = mesh->now;
	isl_send_packet(mesh, peer, isl_link_probe(&peer->link, mesh->now, mesh->frames));
	if (mesh->now < mesh->outage.heard_at + SEARCH_AFTER)
		return;
	for (size_t i = 1; i < isl_count_addresses(&peer->addresses); i++)
		isl_challenge(mesh, peer, isl_path_to(peer->addresses.all[i])); /* the cause may be that everyone's address has changed */
}

isl_peer *isl_next_to_probe(isl_mesh *mesh)
{
	isl_outage *o = &mesh->outage;
	for (size_t seen = 0; seen < mesh->slots; seen++) {
		o->probe_turn = (o->probe_turn + 1) % mesh->slots;
		isl_peer *peer = &mesh->peers[o->probe_turn];
		if (peer->linked && peer->id != mesh->carriage.carrier)
			return peer;
	}
	return NULL;
}

/* Most members may be gone, so each has its turn well before the link to one that is left would time out. */
isl_ms isl_probe_pace(const isl_mesh *mesh)
{
	isl_ms links = isl_max(mesh->strain.links, 1);
	return isl_min(OUTAGE_PROBE_PACE * links, OUTAGE_PROBE_ROUND / links);
}

isl_peer *isl_last_heard(const isl_mesh *mesh)
{
	return mesh->outage.heard_last == mesh->carriage.carrier ? NULL : isl_find_linked(mesh, mesh->outage.heard_last);
}

static isl_ms wait_after_probe(const isl_mesh *mesh)
{
	if (isl_carries(mesh))
		return OUTAGE_PROBE_PACE;
	if (mesh->carriage.role == ISL_CARRIED) /* its carrier probes for all, and its successors if it has failed */
		return isl_max(mesh->outage.heard_at + ROLL_CALL_AFTER - mesh->now, isl_probe_pace(mesh));
	return isl_probe_pace(mesh);
}

void isl_watch_for_outage(isl_mesh *mesh)
{
	isl_outage *o = &mesh->outage;
	bool begins = !o->holding;
	o->holding = is_silent(mesh);
	if (!o->holding || (!begins && mesh->now < o->probe_at))
		return;
	if (begins)
		o->probed_at = 0;
	isl_peer *peer = begins ? isl_last_heard(mesh) : NULL;
	bool left_to_carrier = begins && mesh->carriage.role == ISL_CARRIED;
	if (!peer && !left_to_carrier)
		peer = isl_next_to_probe(mesh);
	if (peer)
		isl_probe_link(mesh, peer);
	o->probe_at = mesh->now + wait_after_probe(mesh);
}
