/* Whom to send HELLO, and how often. */
#include "mesh_parts.h"

/* Starts our own dial, or makes it last longer. */
static void dial_for(const isl_mesh *mesh, isl_dial *dial, isl_ms duration)
{
	if (mesh->now >= dial->expires_at) {
		dial->started_at = dial->next_try = mesh->now;
		dial->tries = 0;
	}
	dial->expires_at = isl_max(dial->expires_at, mesh->now + duration);
}

bool isl_mesh_dial(isl_mesh *mesh, isl_id id, isl_address address)
{
	isl_peer *peer = isl_claim_slot(mesh, id, ISL_FOR_OWN_DIAL);
	if (!peer)
		return false;
	bool new_address = isl_add_address(&peer->addresses, address);
	if (peer->linked)
		return true;
	if (new_address)
		peer->dial.next_try = mesh->now;
	dial_for(mesh, &peer->dial, DIAL_TIME);
	return true;
}

void isl_redial(isl_mesh *mesh, isl_peer *peer) { dial_for(mesh, &peer->dial, LOST_DIAL_TIME); }

void isl_mesh_discovered(isl_mesh *mesh, isl_sighting sighting)
{
	if (!isl_mesh_dial(mesh, sighting.id, sighting.address))
		return;
	isl_peer *peer = isl_find_peer(mesh, sighting.id);
	bool ought_to_answer = sighting.max_members > 0 && !peer->linked;
	peer->dial.advertised_until = mesh->now + DIAL_TIME;
	if (ought_to_answer && !peer->dial.answer_by)
		peer->dial.answer_by = mesh->now + ANSWER_TIME;
}

void isl_mesh_withdrawn(isl_mesh *mesh, isl_id id)
{
	isl_peer *peer = isl_find_peer(mesh, id);
	if (peer)
		peer->dial.answer_by = peer->dial.advertised_until = 0;
}

isl_ms isl_mesh_hope_until(const isl_mesh *mesh, isl_id id)
{
	const isl_peer *peer = isl_find_peer(mesh, id);
	if (!peer || peer->close_reason == ISL_LEFT || peer->close_reason == ISL_TIMED_OUT)
		return 0;
	return peer->dial.started_at + DIAL_HOPE;
}

isl_ms isl_mesh_awaited_until(const isl_mesh *mesh)
{
	isl_ms first = 0;
	EACH_SLOT(peer, mesh)
		if (peer->dial.answer_by)
			first = first ? isl_min(first, peer->dial.answer_by) : peer->dial.answer_by;
	return first;
}

void isl_mesh_forget_awaited(isl_mesh *mesh)
{
	EACH_SLOT(peer, mesh)
		peer->dial.answer_by = 0;
}

isl_ms isl_back_off(isl_ms pace, unsigned tries)
{
	for (; tries > QUICK_DIALS && pace < SLOWEST_DIAL; tries--)
		pace *= 2;
	return isl_min(pace, SLOWEST_DIAL);
}

/* Our own dials that are still in their quick tries. */
static unsigned count_young(const isl_mesh *mesh)
{
	unsigned count = 0;
	EACH_SLOT(peer, mesh)
		if (isl_is_dialled(mesh, peer) && peer->dial.tries < QUICK_DIALS)
			count++;
	return count;
}

/* Young dials share the pace of one, or a large room that starts at once would drown in its own repeats. */
static isl_ms wait_after_try(const isl_mesh *mesh, const isl_dial *dial, unsigned young)
{
	isl_ms pace = mesh->stage == ISL_JOINING ? NEWCOMER_RETRY : MEMBER_RETRY;
	bool long_gone = mesh->now - dial->started_at >= LOST_DIAL_AGE && mesh->now >= dial->advertised_until;
	if (long_gone)
		return LOST_DIAL_RETRY;
	return isl_min(isl_max(isl_back_off(pace, dial->tries), pace * young), LOST_DIAL_RETRY);
}

/* Sends one round of HELLOs. */
static void try_dial(isl_mesh *mesh, isl_peer *peer, unsigned young)
{
	isl_path detours[RELAYS_PER_TRY];
	isl_dial *dial = &peer->dial;
	isl_renew_key(mesh, peer);
	for (size_t i = 0; i < isl_count_addresses(&peer->addresses); i++)
		isl_send_hello(mesh, isl_path_to(peer->addresses.all[i]), peer->id, dial->key, 0);
	bool direct_had_its_chance = mesh->now - dial->started_at >= DIAL_DETOUR_AFTER;
	if (direct_had_its_chance)
		for (size_t n = isl_take_relays(mesh, peer->id, detours); n > 0; n--)
			isl_send_hello(mesh, detours[n - 1], peer->id, dial->key, 0);
	dial->tries++;
	dial->next_try = mesh->now + wait_after_try(mesh, dial, young);
}

void isl_tick_dials(isl_mesh *mesh)
{
	unsigned young = count_young(mesh);
	EACH_SLOT(peer, mesh)
		if (isl_is_dialled(mesh, peer) && mesh->now >= peer->dial.next_try)
			try_dial(mesh, peer, young);
}
