/* When each dial sends its next HELLOs, and where to. */
#include "mesh_parts.h"

/* Our own dials that share a pace. */
typedef struct {
	/* These are in their quick tries. A large room that starts at once would drown in its own repeats. */
	isl_ms young;
	unsigned young_tries;
	/* Their machines may be switched off, and what is sent to them then waits in the socket's buffer (mesh_probebudget.c). */
	isl_ms stale_addresses;
	/* The handshakes, and the first words after them, that are under way. */
	int64_t opening;
} crowd;

/* Whether nothing has named the member for a while. */
static bool is_stale(const isl_mesh *mesh, const isl_dial *dial) { return mesh->now >= dial->named_at + DIAL_TIME; }

/* Whether its addresses may be a stranger's victim. A newcomer's dials are not rationed, since a player is waiting and
 * joining soon ends. */
static bool is_rationed(const isl_mesh *mesh, const isl_dial *dial) { return !dial->vouched && mesh->stage == ISL_PLAYING; }

static bool is_opening(const isl_mesh *mesh, const isl_peer *peer)
{
	isl_ms trip = isl_air_trip(&mesh->strain.air);
	isl_ms since = mesh->now - isl_max(LEAST_OPENING_TIME, 4 * (trip ? trip : LEAST_OPENING_TIME));
	if (peer->linked)
		return peer->linked_at > since && isl_link_waiting(&peer->link) && !peer->link.hold;
	return isl_is_dialled(mesh, peer) && peer->dial.tries > 0 && peer->dial.first_tried_at > since;
}

static crowd count_dials(const isl_mesh *mesh)
{
	crowd count = {0};
	EACH_SLOT(peer, mesh) {
		const isl_dial *dial = &peer->dial;
		count.opening += is_opening(mesh, peer);
		if (!isl_is_dialled(mesh, peer))
			continue;
		if (is_stale(mesh, dial)) {
			count.stale_addresses += (isl_ms)isl_count_addresses(&peer->addresses);
		} else if (dial->tries > 0 && dial->tries < QUICK_DIALS && !is_rationed(mesh, dial)) {
			count.young++;
			count.young_tries += dial->tries;
		}
	}
	return count;
}

/* Whether a dial may send its first HELLO. A link takes some twenty datagrams to open, so a room that gathers at once would
 * fill the air if its members did not take turns. */
static bool may_start(const isl_mesh *mesh, const isl_dial *dial, crowd others)
{
	isl_ms trip = isl_air_trip(&mesh->strain.air);
	int64_t window = isl_max((isl_ms)OPENING_WINDOW * CROWDED_TRIP / isl_max(trip, CROWDED_TRIP), 1);
	/* A newcomer dials everyone. A member that dials it too only helps where a firewall is in the way. */
	bool in_large_room = mesh->stage == ISL_PLAYING && mesh->strain.links >= OPENING_WINDOW;
	bool left_to_newcomer = in_large_room && mesh->now < dial->started_at + YIELD_TIME * mesh->strain.links + 8 * trip;
	bool has_its_turn = others.opening < window && !left_to_newcomer;
	/* A carrier does not wait: the sooner a newcomer has its bundles, the less it sends. */
	return dial->urgent || isl_carries(mesh) || has_its_turn;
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
	/* Many HELLOs with no answer are more likely waiting in a queue than all lost. */
	isl_ms shared_pace = isl_min(isl_back_off(pace, others.young_tries * 2 / 3) * others.young, SLOWEST_DIAL);
	isl_ms answer_wait = isl_max(2 * isl_air_trip(&mesh->strain.air), SEARCH_INTERVAL * (mesh->strain.thrift - 1));
	isl_ms least = isl_max(is_rationed(mesh, dial) ? ADVERT_PACE : shared_pace, answer_wait);
	return isl_max(isl_back_off(pace, dial->tries), least);
}

/* When the next round of HELLOs is due. */
static isl_ms next_try(const isl_mesh *mesh, const isl_peer *peer, crowd others)
{
	const isl_dial *dial = &peer->dial;
	isl_ms earliest = peer->close_reason == ISL_OVERFLOW ? peer->ended_at + OVERFLOW_PAUSE : 0;
	return dial->tries == 0 ? earliest : isl_max(earliest, dial->tried_at + wait_after_try(mesh, dial, others));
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
static void send_hellos(isl_mesh *mesh, isl_peer *peer, crowd others)
{
	isl_path detours[RELAYS_PER_TRY];
	const isl_dial *dial = &peer->dial;
	mesh->unheard = (isl_unheard_dials){mesh->unheard.rounds + 1, mesh->now};
	try_addresses(mesh, peer);
	bool direct_had_its_chance = mesh->now >= dial->first_tried_at + DIAL_DETOUR_AFTER + 8 * isl_air_trip(&mesh->strain.air);
	/* When many have not answered yet, the cause is not a gap that a detour would bridge. */
	bool many_are_slow = others.young > RELAYS_PER_TRY && dial->tries < QUICK_DIALS / 2;
	if (direct_had_its_chance && !many_are_slow)
		for (size_t n = isl_take_relays(mesh, peer, detours); n > 0; n--)
			isl_send_hello(mesh, detours[n - 1], peer->id, dial->key, 0);
}

static void try_dial(isl_mesh *mesh, isl_peer *peer, crowd others)
{
	isl_dial *dial = &peer->dial;
	if (dial->tries == 0)
		dial->first_tried_at = mesh->now;
	isl_renew_key(mesh, peer);
	if (isl_repeat_exchange(mesh, peer))
		send_hellos(mesh, peer, others);
	dial->tries++;
	dial->tried_at = mesh->now;
}

static void tick_dial(isl_mesh *mesh, isl_peer *peer, crowd *others)
{
	if (mesh->now < next_try(mesh, peer, *others))
		return;
	if (peer->dial.tries == 0) {
		if (!may_start(mesh, &peer->dial, *others))
			return;
		others->opening++;
		others->young++;
	}
	try_dial(mesh, peer, *others);
}

static bool is_deaf(const isl_mesh *mesh) { return mesh->unheard.rounds >= DEAF_ROUNDS; }

/* Tries one dial at a time. When stations fill the air, the access point hardly gets to send, so a crowd of newcomers would
 * never hear the answers that it asks for. */
static void tick_dials_while_deaf(isl_mesh *mesh, crowd others)
{
	isl_peer *first = NULL;
	EACH_SLOT(peer, mesh) {
		if (!isl_is_dialled(mesh, peer))
			continue;
		if (!first || next_try(mesh, peer, others) < next_try(mesh, first, others))
			first = peer;
	}
	if (first && mesh->now >= isl_max(next_try(mesh, first, others), mesh->unheard.last_at + DEAF_PACE))
		try_dial(mesh, first, others);
}

void isl_tick_dials(isl_mesh *mesh)
{
	crowd others = count_dials(mesh);
	EACH_SLOT(peer, mesh)
		if (isl_is_dialled(mesh, peer) && !is_deaf(mesh))
			tick_dial(mesh, peer, &others);
	if (is_deaf(mesh))
		tick_dials_while_deaf(mesh, others);
}
