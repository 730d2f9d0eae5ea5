/* What this member says. */
#include "room_parts.h"

/* A console's socket buffer is small, and a poll should be short. */
enum { PACKETS_PER_FLUSH = 8, MAIL_HEADER = 6 };

isl_chain isl_make_control(isl_room *room, isl_control control)
{
	uint8_t buffer[16 + 12 * ISL_MAX_MEMBERS];
	isl_writer w = isl_write(buffer, sizeof buffer);
	isl_chain entry = 0;
	isl_put_control(&w, &control);
	isl_chain_append(&room->outgoing, &entry, isl_written(&w), ISL_FRAME_CONTROL);
	return entry;
}

void isl_queue_control(isl_room *room, isl_peer *peer, isl_control control)
{
	isl_chain entry = isl_make_control(room, control);
	isl_link_queue(&peer->link, entry);
	isl_chain_release(&room->outgoing, &entry);
}

static bool present(const isl_peer *peer) { return peer->linked && peer->contact.arrived; }

static void send_state_to(isl_room *room, isl_peer *peer)
{
	const isl_state *s = &room->state;
	if (peer->contact.first_state_sent)
		isl_link_new_state(&peer->link);
	else
		isl_queue_control(room, peer, (isl_control){.kind = ISL_FIRST_STATE, .number = s->sequence, .clock = s->clock, .data = {s->body, s->size}});
	peer->contact.first_state_sent = true;
}

static void send_join_to(isl_room *room, isl_peer *peer)
{
	isl_queue_control(room, peer, (isl_control){.kind = ISL_JOIN, .player = room->player});
}

void isl_introduce(isl_room *room, isl_peer *peer)
{
	if (room->player.actor)
		send_join_to(room, peer);
	/* A state from before its last link ended may have reached it already. */
	if (room->state.size && room->now - room->state_at < ISL_TIMEOUT && room->state_at > peer->ended_at)
		send_state_to(room, peer);
}

void isl_room_set_player(isl_room *room, const isl_player *player)
{
	if (memcmp(player, &room->player, sizeof *player) == 0)
		return;
	room->player = *player;
	EACH_PEER(peer, room)
		if (present(peer))
			send_join_to(room, peer);
}

void isl_room_send_state(isl_room *room, isl_bytes body)
{
	room->state.sequence++;
	room->state.clock = (uint32_t)room->now;
	room->state.size = (uint8_t)body.size;
	memcpy(room->state.body, body.data, body.size);
	room->state_at = room->now;
	EACH_PEER(peer, room)
		if (present(peer))
			send_state_to(room, peer);
}

static bool addressed(const isl_peer *peer, isl_id to) { return present(peer) && peer->contact.has_channel && (to == 0 || to == peer->id); }

/* A stuck member loses its link before it holds up messages to the others. */
static bool make_room(isl_room *room, isl_id to, size_t size)
{
	bool has_room = true;
	bool ended = false;
	EACH_PEER(peer, room) {
		if (!peer->linked)
			continue;
		bool full = addressed(peer, to) && !isl_link_has_room(&peer->link);
		if ((full || !isl_pool_can_spare(&room->outgoing, size)) && isl_link_stuck(&peer->link, room->now) >= STUCK) {
			isl_close_link(room, peer, ISL_BROKEN);
			ended = true;
		} else if (full) {
			has_room = false;
		}
	}
	if (ended)
		isl_review(room);
	return has_room && isl_pool_can_spare(&room->outgoing, size);
}

isle_lan_result isl_room_send(isl_room *room, isl_id to, const uint32_t *term, isl_bytes data)
{
	uint8_t buffer[MAIL_HEADER];
	isl_writer header = isl_write(buffer, sizeof buffer);
	isle_lan_result result = ISLE_LAN_OK;
	isl_chain entry = 0;
	if (!make_room(room, to, MAIL_HEADER + data.size))
		return ISLE_LAN_BUSY;
	if (!isl_room_active(room))
		return result;
	if (term)
		isl_put_control(&header, &(isl_control){.kind = ISL_MAIL, .number = *term, .channel = ISL_GAME_CHANNEL});
	else
		isl_put(&header, ISL_GAME_CHANNEL, 1);
	isl_chain_append(&room->outgoing, &entry, isl_written(&header), term ? ISL_FRAME_CONTROL : ISL_FRAME_MESSAGE);
	isl_chain_append(&room->outgoing, &entry, data, 0);
	EACH_PEER(peer, room) {
		if (addressed(peer, to) && data.size > peer->contact.largest_message)
			result = ISLE_LAN_TOO_LARGE;
		else if (addressed(peer, to))
			isl_link_queue(&peer->link, entry);
	}
	isl_chain_release(&room->outgoing, &entry);
	return result;
}

void isl_flush_peer(isl_room *room, isl_peer *peer, int most_packets)
{
	uint8_t buffer[ISL_MAX_DATAGRAM];
	isl_link *link = &peer->link;
	for (int i = 0; i < most_packets; i++) {
		isl_bytes packet = isl_link_write(link, room->now, &room->state, buffer);
		if (packet.size == 0)
			return;
		if (i == 0 && !link->heard_at)
			isl_send_hello(room, peer->contact.path, peer->id, link->own_key, link->their_key);
		isl_send_on(room, peer->contact.path, packet);
	}
}

void isl_room_flush(isl_room *room)
{
	EACH_PEER(peer, room)
		if (peer->linked)
			isl_flush_peer(room, peer, PACKETS_PER_FLUSH);
}
