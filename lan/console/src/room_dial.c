/* Whom to send HELLO and PROBE, and how often. */
#include "room_parts.h"

enum { QUICK_TRIES = 8 };

static bool token_in_use(const isl_room *room, uint32_t token)
{
	EACH_PEER(peer, room)
		if (isl_token(peer->key) == token || (peer->linked && isl_token(peer->link.own_key) == token))
			return true;
	return false;
}

isl_key isl_new_key(const isl_room *room)
{
	isl_key key = 0;
	while (!isl_valid_key(key) || token_in_use(room, isl_token(key)))
		key = room->io.random() >> 16;
	return key;
}

void isl_dial_until(isl_room *room, isl_peer *peer, isl_ms until)
{
	if (room->now >= peer->dial_until) {
		peer->dial_began = peer->next_dial = room->now;
		peer->dials = 0;
	}
	peer->dial_until = isl_max(peer->dial_until, until);
}

isl_peer *isl_want(isl_room *room, isl_id id, isl_address address)
{
	isl_peer *peer = isl_know_peer(room, id, true);
	if (!peer)
		return NULL;
	if (!peer->linked && address.port && !isl_knows_address(peer, address))
		peer->next_dial = room->now;
	isl_learn_address(peer, address, false);
	if (!peer->linked)
		isl_dial_until(room, peer, room->now + DIAL_AFTER_SIGN);
	return peer;
}

void isl_room_advertised(isl_room *room, isl_id id, isl_address address, uint8_t max_members)
{
	if (room->phase == ISL_JOINING && max_members > room->capacity)
		isl_room_leave(room, ISL_LEFT, ISLE_LAN_ROOM_TOO_LARGE);
	isl_peer *peer = isl_room_active(room) ? isl_want(room, id, address) : NULL;
	if (!peer)
		return;
	peer->advertised_until = room->now + DIAL_AFTER_SIGN;
	if (max_members && !peer->linked && !peer->unanswered_since)
		peer->unanswered_since = room->now;
}

void isl_room_goodbye(isl_room *room, isl_id id)
{
	isl_peer *peer = isl_find_peer(room, id);
	if (peer)
		peer->unanswered_since = peer->advertised_until = 0;
}

void isl_room_add_seed(isl_room *room, isl_address address)
{
	if (room->seed_count < ISL_MAX_SEEDS)
		room->seeds[room->seed_count++] = (isl_seed){.address = address, .key = isl_new_key(room)};
}

static isl_ms backed_off(isl_ms pace, unsigned tries)
{
	for (; tries > QUICK_TRIES && pace < DIAL_BACKED_OFF; tries--)
		pace *= 2;
	return isl_min(pace, DIAL_BACKED_OFF);
}

static void probe(isl_room *room, isl_seed *seed)
{
	if (isl_find_linked(room, seed->answered)) {
		seed->probes = 0;
		return;
	}
	if (room->now < seed->next_probe)
		return;
	seed->next_probe = room->now + backed_off(PROBE_PACE, ++seed->probes);
	for (int i = 0; i < (seed->address.port ? 1 : ISL_PORTS); i++) {
		isl_address to = {seed->address.ip, (uint16_t)(seed->address.port ? seed->address.port : ISL_FIRST_PORT + i)};
		isl_send_signal(room, (isl_path){.address = to}, (isl_signal){.kind = ISL_PROBE, .key = seed->key});
	}
}

static bool dialling(const isl_room *room, const isl_peer *peer) { return peer->id && !peer->linked && room->now < peer->dial_until; }

static void dial(isl_room *room, isl_peer *peer, isl_ms quick_dials)
{
	isl_path detours[ISL_DETOURS];
	isl_key key = isl_handshake_key(room, peer);
	isl_ms elapsed = room->now - peer->dial_began;
	for (int i = 0; i < ISL_PEER_ADDRESSES && peer->addresses[i].port; i++)
		isl_send_hello(room, (isl_path){.address = peer->addresses[i]}, peer->id, key, 0);
	for (size_t n = elapsed >= DIAL_DETOURS_AFTER ? isl_pick_detours(room, peer->id, detours) : 0; n > 0; n--)
		isl_send_hello(room, detours[n - 1], peer->id, key, 0);

	isl_ms pace = room->phase == ISL_JOINING ? DIAL_JOINING : DIAL_JOINED;
	isl_ms wait = isl_max(backed_off(pace, ++peer->dials), pace * quick_dials);
	if (elapsed >= DIAL_SLOW_AFTER && room->now >= peer->advertised_until)
		wait = DIAL_SLOW;
	peer->next_dial = room->now + isl_min(wait, DIAL_SLOW);
}

void isl_tick_dials(isl_room *room)
{
	const isl_address none = {0, 0};
	isl_ms quick_dials = 0;
	for (int i = 0; i < room->roster.count; i++)
		isl_want(room, room->roster.seats[i].id, room->roster.seats[i].address);
	EACH_PEER(peer, room)
		if (peer->linked)
			isl_want(room, peer->contact.choice, none);
	EACH_PEER(peer, room)
		quick_dials += dialling(room, peer) && peer->dials < QUICK_TRIES;
	EACH_PEER(peer, room)
		if (dialling(room, peer) && room->now >= peer->next_dial)
			dial(room, peer, quick_dials);
	for (size_t i = 0; i < room->seed_count; i++)
		probe(room, &room->seeds[i]);
}
