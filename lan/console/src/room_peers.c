/* The table of other members, and how their links end. */
#include "room_parts.h"

isl_peer *isl_find_peer(const isl_room *room, isl_id id)
{
	EACH_PEER(peer, room)
		if (id != 0 && peer->id == id)
			return peer;
	return NULL;
}

isl_peer *isl_find_linked(const isl_room *room, isl_id id)
{
	isl_peer *peer = isl_find_peer(room, id);
	return peer && peer->linked ? peer : NULL;
}

typedef enum { UNUSED, LONG_LOST, KNOCKING, DIALLED, IN_USE } slot_use;

static slot_use use_of(const isl_room *room, const isl_peer *peer)
{
	if (peer->id == 0)
		return UNUSED;
	if (peer->linked || isl_find_seat(&room->roster, peer->id) >= 0)
		return IN_USE;
	if (room->now < peer->dial_until)
		return peer->last_end && room->now >= peer->advertised_until ? LONG_LOST : DIALLED;
	if (room->now < peer->key_until)
		return KNOCKING;
	return room->now < peer->left_until ? LONG_LOST : UNUSED;
}

/* A stranger's HELLO displaces only strangers and the long lost, the oldest first. */
static isl_peer *free_slot(const isl_room *room, bool wanted)
{
	isl_peer *best = NULL;
	slot_use best_use = wanted ? IN_USE : DIALLED;
	EACH_PEER(peer, room) {
		slot_use use = use_of(room, peer);
		if (use < best_use || (best && use == best_use && peer->key_until < best->key_until)) {
			best = peer;
			best_use = use;
		}
	}
	return best;
}

isl_peer *isl_know_peer(isl_room *room, isl_id id, bool wanted)
{
	if (!isl_valid_id(id) || id == room->id)
		return NULL;
	isl_peer *peer = isl_find_peer(room, id);
	if (peer)
		return room->now < peer->left_until ? NULL : peer;
	peer = free_slot(room, wanted);
	if (peer) {
		memset(peer, 0, offsetof(isl_peer, contact));
		peer->id = id;
	}
	return peer;
}

static size_t address_index(const isl_peer *peer, isl_address address)
{
	size_t i = 0;
	while (i < ISL_PEER_ADDRESSES && !isl_same_address(peer->addresses[i], address))
		i++;
	return i;
}

bool isl_knows_address(const isl_peer *peer, isl_address address) { return address_index(peer, address) < ISL_PEER_ADDRESSES; }

void isl_learn_address(isl_peer *peer, isl_address address, bool proven)
{
	if (address.port == 0 || (!proven && isl_knows_address(peer, address)))
		return;
	size_t place = proven || peer->addresses[0].port == 0 ? 0 : 1;
	for (size_t i = (size_t)isl_min((isl_ms)address_index(peer, address), ISL_PEER_ADDRESSES - 1); i > place; i--)
		peer->addresses[i] = peer->addresses[i - 1];
	peer->addresses[place] = address;
}

void isl_emit(isl_room *room, isl_event event)
{
	if (isl_room_active(room))
		room->io.event(room->io.user, &event);
}

void isl_send_close(isl_room *room, isl_peer *peer, isl_reason reason)
{
	uint8_t buffer[ISL_MAX_DATAGRAM];
	isl_frame frame = {.type = ISL_FRAME_CLOSE, .number = reason};
	isl_send_on(room, peer->contact.path, isl_link_wrap(&peer->link, &frame, buffer));
}

static bool anyone_arrived(const isl_room *room)
{
	EACH_PEER(peer, room)
		if (peer->linked && peer->contact.arrived)
			return true;
	return false;
}

void isl_end_link(isl_room *room, isl_peer *peer, isl_reason reason)
{
	isl_link *link = &peer->link;
	room->tombstones[room->next_tombstone++ % ISL_TOMBSTONES] =
		(isl_tombstone){isl_token(link->own_key), isl_token(link->their_key), link->next_packet, reason, room->now + ENDED_MEMORY};
	isl_link_release(link);
	peer->linked = false;
	peer->last_end = reason;
	peer->ended_at = room->now;
	peer->dial_until = 0;
	if (reason == ISL_LEFT)
		peer->left_until = room->now + ENDED_MEMORY;
	else
		isl_dial_until(room, peer, room->now + DIAL_AFTER_BREAK);
	if (room->phase == ISL_LEAVING && reason != ISL_LEFT)
		room->unfinished = true;
	if (room->named_host == peer->id)
		room->named_host = 0;
	if (isl_is_host(room))
		isl_remove_seat(room, peer->id);
	if (peer->contact.arrived) {
		isl_emit(room, (isl_event){.kind = ISL_EVENT_LEFT, .member = peer->id});
		if (reason == ISL_TIMED_OUT && !anyone_arrived(room))
			isl_restart_count(room);
	}
}

void isl_close_link(isl_room *room, isl_peer *peer, isl_reason reason)
{
	isl_send_close(room, peer, reason);
	isl_end_link(room, peer, reason);
}

void isl_answer_ended_link(isl_room *room, isl_path from, isl_packet packet)
{
	uint8_t buffer[16];
	isl_frame first;
	if (packet.frames.left < 2 || !isl_next_frame(&packet.frames, &first) || first.type == ISL_FRAME_CLOSE)
		return;
	for (isl_tombstone *t = room->tombstones; t < room->tombstones + ISL_TOMBSTONES; t++) {
		if (t->own_token != packet.token || room->now >= t->until || !isl_allow(&room->member_replies, room->now))
			continue;
		isl_packet_writer p = isl_begin_packet(isl_write(buffer, sizeof buffer), t->their_token, t->next_packet++);
		isl_put_frame(&p, &(isl_frame){.type = ISL_FRAME_CLOSE, .number = t->reason});
		isl_send_on(room, from, isl_end_packet(&p));
	}
}
