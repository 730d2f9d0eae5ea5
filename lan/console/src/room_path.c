/* How datagrams reach a member: roaming and detours. */
#include "room_parts.h"

static bool can_carry(const isl_peer *peer) { return peer && peer->linked && peer->link.heard_at && !peer->contact.path.via; }

static void send_wrapped(isl_room *room, isl_peer *next, uint8_t type, isl_id member, isl_bytes datagram)
{
	uint8_t buffer[ISL_MAX_DATAGRAM];
	isl_frame frame = {.type = type, .number = member, .data = datagram};
	if (!can_carry(next))
		return;
	isl_bytes packet = isl_link_wrap(&next->link, &frame, buffer);
	if (packet.size > 0)
		room->io.send(room->io.user, next->contact.path.address, packet);
}

void isl_send_on(isl_room *room, isl_path path, isl_bytes datagram)
{
	if (path.via)
		send_wrapped(room, isl_find_peer(room, path.via), ISL_FRAME_FORWARD, path.target, datagram);
	else
		room->io.send(room->io.user, path.address, datagram);
}

void isl_forward(isl_room *room, isl_id origin, const isl_frame *frame)
{
	if (frame->number != origin)
		send_wrapped(room, isl_find_peer(room, frame->number), ISL_FRAME_FORWARDED, origin, frame->data);
}

size_t isl_pick_detours(isl_room *room, isl_id target, isl_path *paths)
{
	size_t count = 0;
	for (size_t tried = 0; tried < room->slots && count < ISL_DETOURS; tried++) {
		room->next_carrier = (room->next_carrier + 1) % room->slots;
		const isl_peer *carrier = &room->peers[room->next_carrier];
		if (can_carry(carrier) && carrier->id != target)
			paths[count++] = (isl_path){.via = carrier->id, .target = target};
	}
	return count;
}

static void challenge(isl_room *room, isl_peer *peer, isl_path path)
{
	while (peer->contact.nonce == 0)
		peer->contact.nonce = (uint32_t)room->io.random();
	isl_send_signal(room, path, (isl_signal){.kind = ISL_CHALLENGE, .key = peer->link.their_key, .nonce = peer->contact.nonce});
}

static bool every(const isl_room *room, isl_ms *last, isl_ms pace)
{
	if (room->now - *last < pace)
		return false;
	*last = room->now;
	return true;
}

void isl_note_source(isl_room *room, isl_peer *peer, isl_path from, size_t size)
{
	if (from.via) {
		if (isl_link_overdue(&peer->link, room->now) >= DETOURS_OVERDUE)
			peer->contact.path = from;
	} else if (size >= ISL_CHALLENGE_SIZE && !isl_knows_address(peer, from.address) &&
	           every(room, &peer->contact.roam_challenged_at, CHALLENGE_PACE)) {
		challenge(room, peer, from);
	}
}

static void adopt(isl_room *room, isl_peer *peer, isl_path path)
{
	bool moved = !path.via && !isl_same_address(path.address, peer->addresses[0]);
	peer->contact.path = path;
	peer->contact.nonce = 0;
	isl_learn_address(peer, path.address, true);
	if (moved && isl_is_host(room))
		isl_stand_changed(room);
}

void isl_on_path_signal(isl_room *room, isl_path from, const isl_signal *signal)
{
	EACH_PEER(peer, room) {
		if (!peer->linked || peer->link.own_key != signal->key || (from.via && from.target != peer->id))
			continue;
		if (signal->kind == ISL_RESPONSE && signal->nonce == peer->contact.nonce)
			adopt(room, peer, from);
		else if (signal->kind == ISL_CHALLENGE && isl_allow(&room->member_replies, room->now))
			isl_send_signal(room, from, (isl_signal){.kind = ISL_RESPONSE, .key = peer->link.their_key, .nonce = signal->nonce});
	}
}

void isl_tick_path(isl_room *room, isl_peer *peer)
{
	isl_contact *contact = &peer->contact;
	isl_path detours[ISL_DETOURS];
	isl_ms overdue = isl_link_overdue(&peer->link, room->now);
	bool stranded = contact->path.via && !can_carry(isl_find_peer(room, contact->path.via));
	bool urgent = overdue >= ADDRESSES_OVERDUE;
	if ((urgent || contact->path.via) && every(room, &contact->challenged_at, urgent ? CHALLENGE_PACE : CHALLENGE_ON_DETOUR))
		for (int i = 0; i < ISL_PEER_ADDRESSES && peer->addresses[i].port; i++)
			challenge(room, peer, (isl_path){.address = peer->addresses[i]});
	if ((overdue >= DETOURS_OVERDUE || stranded) && every(room, &contact->detours_tried_at, CHALLENGE_PACE))
		for (size_t n = isl_pick_detours(room, peer->id, detours); n > 0; n--)
			challenge(room, peer, detours[n - 1]);
}
