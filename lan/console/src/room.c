/* The room's memory, its clock, and the packets that reach it. */
#include "room_parts.h"

/* Two full rooms may meet, and newcomers knock meanwhile. */
static size_t slots_for(size_t capacity) { return 2 * capacity + 4; }

/* Controls for every link. */
static size_t outgoing_reserve(size_t capacity) { return 3 * slots_for(capacity) + 4 * isl_blocks_for(12 * capacity + 16); }
static size_t outgoing_blocks(size_t capacity) { return outgoing_reserve(capacity) + isl_blocks_for(4096 * (capacity + 6)); }

/* The longest entry, half received from every other member at once, and the segment that ends one. */
static size_t incoming_reserve(size_t capacity) { return (capacity - 1) * isl_blocks_for(ISL_MAX_ENTRY) + isl_blocks_for(ISL_MAX_CONTROL); }
static size_t incoming_blocks(size_t capacity) { return incoming_reserve(capacity) + isl_blocks_for(1024 * (capacity + 12)); }

size_t isl_room_memory_size(unsigned capacity)
{
	return slots_for(capacity) * sizeof(isl_peer) + (outgoing_blocks(capacity) + incoming_blocks(capacity)) * sizeof(isl_block);
}

void isl_room_start(isl_room *room, isl_ms now, const isl_room_name *name, unsigned capacity, void *memory, isl_room_io io)
{
	memset(room, 0, sizeof *room);
	room->io = io;
	room->name = *name;
	room->capacity = (uint8_t)capacity;
	room->phase = ISL_JOINING;
	room->now = room->ran_at = now;
	room->listen_until = now + LISTEN;
	while (!isl_valid_id(room->id))
		room->id = (isl_id)io.random();

	room->peers = memory;
	room->slots = slots_for(capacity);
	memset(memory, 0, room->slots * sizeof(isl_peer));
	isl_block *blocks = (void *)(room->peers + room->slots);
	isl_pool_init(&room->outgoing, blocks, outgoing_blocks(capacity), outgoing_reserve(capacity));
	isl_pool_init(&room->incoming, blocks + outgoing_blocks(capacity), incoming_blocks(capacity), incoming_reserve(capacity));
}

/* The others have timed this member out, so it comes back like a newcomer. */
static void recover_from_stall(isl_room *room)
{
	bool lone_host = isl_is_host(room);
	EACH_PEER(peer, room) {
		if (peer->linked) {
			lone_host = false;
			isl_close_link(room, peer, ISL_TIMED_OUT);
		}
		peer->unanswered_since = 0;
	}
	isl_restart_count(room);
	if (lone_host)
		return;
	room->seated = false;
	room->line_size = room->roster.count = 0;
	room->listen_until = room->now + LISTEN_AFTER_STALL;
	isl_choose(room, 0);
}

void isl_room_advance(isl_room *room, isl_ms now)
{
	isl_ms gap = now - room->ran_at;
	room->now = room->ran_at = now;
	if (!isl_room_active(room))
		return;
	if (gap >= ISL_TIMEOUT)
		recover_from_stall(room);
	else if (gap > LISTEN_LONGEST_FRAME && room->listen_until > now - gap)
		room->listen_until += gap - LISTEN_LONGEST_FRAME; /* nobody could be asked meanwhile */
}

void isl_room_tick(isl_room *room)
{
	if (room->phase == ISL_ENDED)
		return;
	EACH_PEER(peer, room) {
		if (!peer->linked)
			continue;
		bool stranger = !peer->contact.arrived && room->now - peer->link.opened_at >= ARRIVAL_TIMEOUT;
		if (isl_link_timed_out(&peer->link, room->now) || stranger) {
			isl_close_link(room, peer, ISL_TIMED_OUT);
		} else if (peer->link.failed || isl_link_stuck(&peer->link, room->now) >= JAMMED) {
			isl_close_link(room, peer, ISL_BROKEN);
		} else {
			isl_link_tick(&peer->link, room->now);
			isl_tick_path(room, peer);
		}
	}
	isl_review(room);
	if (isl_room_active(room))
		isl_tick_dials(room);
	else
		isl_tick_leave(room);
}

static void on_close(isl_room *room, isl_peer *peer, isl_reason reason)
{
	bool had_arrived = peer->contact.arrived;
	/* Only a LEAVE shows that a member's stream is whole. One that never arrived has none, and is gone for good. */
	isl_end_link(room, peer, reason == ISL_LEFT && had_arrived && room->phase != ISL_LEAVING ? ISL_BROKEN : reason);
	if (had_arrived && reason == ISL_TIMED_OUT)
		isl_doubt(room);
	isl_review(room);
}

/* False if the frame could not be kept. */
static bool on_frame(isl_room *room, isl_peer *peer, uint32_t packet, isl_frame *frame)
{
	bool kept = true;
	switch (frame->type) {
	case ISL_FRAME_ACK:
		isl_link_on_ack(&peer->link, room->now, frame);
		break;
	case ISL_FRAME_STATE:
	case ISL_FRAME_SHORT_STATE:
		if (isl_link_on_state(&peer->link, packet, frame))
			isl_on_state(room, peer, frame->number, frame->data);
		break;
	case ISL_FRAME_PART:
	case ISL_FRAME_MESSAGE:
	case ISL_FRAME_CONTROL:
		kept = isl_link_on_segment(&peer->link, frame);
		isl_read_stream(room, peer);
		break;
	case ISL_FRAME_CLOSE:
		on_close(room, peer, (isl_reason)frame->number);
		break;
	default:
		break;
	}
	return kept;
}

static isl_peer *find_by_token(const isl_room *room, uint32_t token)
{
	EACH_PEER(peer, room)
		if (peer->linked && isl_token(peer->link.own_key) == token)
			return peer;
	return NULL;
}

/* Returns the sender of an accepted packet. */
static isl_id on_datagram(isl_room *room, isl_path from, isl_bytes datagram, isl_packet *packet)
{
	if (isl_is_signal(datagram)) {
		isl_on_signal(room, from, datagram);
		return 0;
	}
	if (!isl_parse_packet(datagram, packet))
		return 0;
	isl_peer *peer = find_by_token(room, packet->token);
	if (!peer)
		isl_answer_ended_link(room, from, *packet);
	if (!peer || (from.via && from.target != peer->id) || !isl_link_admits(&peer->link, &packet->number))
		return 0;

	isl_id sender = peer->id;
	bool asks = false;
	bool kept = true;
	isl_frame frame;
	peer->link.heard_at = room->now;
	isl_note_source(room, peer, from, datagram.size);
	for (isl_reader frames = packet->frames; peer->linked && isl_next_frame(&frames, &frame);) {
		asks = asks || frame.asks;
		kept = on_frame(room, peer, packet->number, &frame) && kept;
	}
	if (peer->linked && kept)
		isl_link_accept(&peer->link, room->now, packet->number, asks);
	return sender;
}

void isl_room_receive(isl_room *room, isl_address from, isl_bytes datagram)
{
	isl_packet outer;
	isl_packet inner;
	isl_frame frame;
	isl_id sender = room->phase == ISL_ENDED ? 0 : on_datagram(room, (isl_path){.address = from}, datagram, &outer);
	while (sender && isl_next_frame(&outer.frames, &frame)) {
		if (frame.type == ISL_FRAME_FORWARD)
			isl_forward(room, sender, &frame);
		else if (frame.type == ISL_FRAME_FORWARDED && frame.number != sender)
			on_datagram(room, (isl_path){.via = sender, .target = frame.number}, frame.data, &inner);
	}
}
