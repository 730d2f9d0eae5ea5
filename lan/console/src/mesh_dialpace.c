/* When each dial sends its next HELLOs, and where to. */
#include "mesh_parts.h"

/* Our own dials that share a pace. */
typedef struct {
	/* These are in their quick tries. A large room that starts at once would drown in its own repeats. */
	isl_ms young;
	/* Their machines may be switched off, and what is sent to them then waits in the socket's buffer (mesh_probebudget.c). */
	isl_ms stale_addresses;
} crowd;

/* Whether nothing has named the member for a while. */
static bool is_stale(const isl_mesh *mesh, const isl_dial *dial) { return mesh->now >= dial->named_at + DIAL_TIME; }

/* Whether its addresses may be a stranger's victim. A newcomer's dials are not rationed, since a player is waiting and
 * joining soon ends. */
static bool is_rationed(const isl_mesh *mesh, const isl_dial *dial) { return !dial->vouched && mesh->stage == ISL_PLAYING; }

static crowd count_dials(const isl_mesh *mesh)
{
	crowd count = {0, 0};
	EACH_SLOT(peer, mesh) {
		if (!isl_is_dialled(mesh, peer))
			continue;
		if (is_stale(mesh, &peer->dial))
			count.stale_addresses += (isl_ms)isl_count_addresses(&peer->addresses);
		else if (peer->dial.tries < QUICK_DIALS && !is_rationed(mesh, &peer->dial))
			count.young++;
	}
	return count;
}

isl_ms isl_back_off(isl_ms pace, unsigned tries)
{
	for (; tries > QUICK_DIALS && pace < SLOWEST_DIAL; tries--)
		pace *= 2;
	return isl_min(pace, SLOWEST_DIAL);
}

static isl_ms wait_after_try(const isl_mesh *mesh, const isl_dial *dial, crowd others)
{
	isl_ms pace = mesh->stage == ISL_JOINING ? NEWCOMER_RETRY : MEMBER_RETRY;
	if (is_stale(mesh, dial)) {
		isl_ms shared = STALE_PACE * others.stale_addresses;
		bool long_gone = mesh->now - dial->started_at >= LOST_DIAL_AGE;
		return long_gone ? isl_max(LOST_DIAL_RETRY, 2 * shared) : isl_max(SLOWEST_DIAL, shared);
	}
	isl_ms least = is_rationed(mesh, dial) ? ADVERT_PACE : isl_min(pace * others.young, LOST_DIAL_RETRY);
	return isl_max(isl_back_off(pace, dial->tries), least);
}

static bool is_due(const isl_mesh *mesh, const isl_peer *peer, crowd others)
{
	const isl_dial *dial = &peer->dial;
	if (peer->close_reason == ISL_OVERFLOW && mesh->now < peer->ended_at + OVERFLOW_PAUSE)
		return false;
	return dial->tries == 0 || mesh->now >= dial->tried_at + wait_after_try(mesh, dial, others);
}

static void try_addresses(isl_mesh *mesh, isl_peer *peer)
{
	isl_dial *dial = &peer->dial;
	size_t count = isl_count_addresses(&peer->addresses);
	if (!is_rationed(mesh, dial)) {
		for (size_t i = 0; i < count; i++)
			isl_send_hello(mesh, isl_path_to(peer->addresses.all[i]), peer->id, dial->key, 0);
	} else if (count > 0 && dial->hellos_left > 0) {
		dial->hellos_left--;
		isl_send_hello(mesh, isl_path_to(peer->addresses.all[dial->address_turn++ % count]), peer->id, dial->key, 0);
	}
}

/* Sends one round of HELLOs. */
static void try_dial(isl_mesh *mesh, isl_peer *peer)
{
	isl_path detours[RELAYS_PER_TRY];
	isl_dial *dial = &peer->dial;
	isl_renew_key(mesh, peer);
	try_addresses(mesh, peer);
	bool direct_had_its_chance = mesh->now - dial->started_at >= DIAL_DETOUR_AFTER;
	if (direct_had_its_chance)
		for (size_t n = isl_take_relays(mesh, peer, detours); n > 0; n--)
			isl_send_hello(mesh, detours[n - 1], peer->id, dial->key, 0);
	dial->tries++;
	dial->tried_at = mesh->now;
}

void isl_tick_dials(isl_mesh *mesh)
{
	crowd others = count_dials(mesh);
	EACH_SLOT(peer, mesh)
		if (isl_is_dialled(mesh, peer) && is_due(mesh, peer, others))
			try_dial(mesh, peer);
}
