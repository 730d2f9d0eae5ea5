#include "link.h"

/* Milliseconds. Both ends may look only once a frame, so a round trip is often two frames. */
enum {
	FIRST_RESEND = 40,
	LEAST_RESEND = 10,
	MOST_RESEND = 250,
	BACKED_OFF = 100,
	LONGEST_SAMPLE = 200, /* a longer one measures a level load, not the network */
	CONGESTED = 120,
	IDLE_PING = 600,
	UNASKED_PING = 1500,
	UNASKED_STATE = 900,
	OVERDUE_PING = 100
};

enum { QUICK_RESENDS = 4, MAX_REPAIRS = 3, ACK_BITS = 64 };

/* States wait from here on, before their packet numbers leave the range that the other end accepts. */
enum { FAR_AHEAD = 8192 };

static isl_segment *segment_at(isl_link *link, uint32_t number) { return &link->segments[number % ISL_WINDOW]; }
static uint32_t in_flight(const isl_link *link) { return link->next_segment - link->oldest_segment; }
static uint32_t queued(const isl_link *link) { return link->queue_end - link->queue_first; }
static isl_ms age(isl_ms now, uint16_t sent_at) { return (uint16_t)(now - sent_at); }

static isl_ms resend_timeout(const isl_link *link)
{
	if (!link->smoothed8)
		return FIRST_RESEND;
	return isl_min(isl_max((link->smoothed8 + 4 * link->variation8) / 8 + 1, LEAST_RESEND), MOST_RESEND);
}

static bool congested(const isl_link *link) { return link->smoothed8 / 8 > CONGESTED; }
static bool repairing(const isl_link *link, isl_ms now) { return now < link->lossy_until && !congested(link); }

bool isl_link_has_room(const isl_link *link) { return queued(link) < ISL_QUEUE - ISL_QUEUE_RESERVE; }
isl_ms isl_link_stuck(const isl_link *link, isl_ms now) { return in_flight(link) ? now - link->progress_at : 0; }

void isl_link_queue(isl_link *link, isl_chain entry)
{
	link->failed = link->failed || entry == 0 || queued(link) == ISL_QUEUE;
	if (!link->failed) {
		isl_block_at(link->outgoing, entry)->holders++;
		link->queue[link->queue_end++ % ISL_QUEUE] = entry;
	}
}

void isl_link_new_state(isl_link *link)
{
	link->state_due = true;
	link->state_unacked = false;
	link->repairs = 0;
}

static void measure(isl_link *link, isl_ms round_trip)
{
	isl_ms sample8 = 8 * isl_max(isl_min(round_trip, LONGEST_SAMPLE), 1);
	if (!link->smoothed8) {
		link->smoothed8 = sample8;
		link->variation8 = sample8 / 2;
	}
	isl_ms error8 = sample8 - link->smoothed8;
	link->variation8 += (isl_max(error8, -error8) - link->variation8) / 4;
	link->smoothed8 += error8 / 8;
}

static isl_sent_packet *find_sent(isl_link *link, uint32_t number)
{
	isl_sent_packet *packet = &link->history[number % ISL_HISTORY];
	return packet->asks && packet->number == (uint16_t)number ? packet : NULL;
}

static void acknowledge(isl_link *link, uint32_t number)
{
	isl_sent_packet *packet = find_sent(link, number);
	if (!packet)
		return;
	packet->asks = false;
	for (uint32_t i = 0; packet->segments != 0; i++, packet->segments >>= 1) {
		uint16_t index = (uint16_t)(packet->first_segment + i - link->oldest_segment);
		if ((packet->segments & 1) && index < in_flight(link))
			segment_at(link, link->oldest_segment + index)->acked = true;
	}
	if (packet->has_state && link->state_unacked && !isl_after(link->state_packet, number))
		link->state_unacked = link->state_due = false;
}

static void slide_window(isl_link *link, isl_ms now)
{
	for (; in_flight(link) && segment_at(link, link->oldest_segment)->acked; link->oldest_segment++) {
		isl_segment *segment = segment_at(link, link->oldest_segment);
		if (segment->type != ISL_FRAME_PART)
			isl_chain_release(link->outgoing, &segment->entry);
		link->progress_at = now;
		link->resends = 0;
	}
}

void isl_link_on_ack(isl_link *link, isl_ms now, const isl_frame *ack)
{
	uint32_t last = link->next_packet - 1;
	uint32_t back = (uint16_t)(last - ack->number);
	uint32_t largest = last - back;
	/* Anything older is of no use, or was never sent. */
	if (back > last - link->largest_acked + ACK_BITS || back > INT16_MAX)
		return;
	if (isl_after(largest, link->largest_acked)) {
		const isl_sent_packet *packet = find_sent(link, largest);
		if (packet)
			measure(link, age(now, packet->sent_at));
		link->largest_acked = largest;
		link->waiting_since = link->waiting_since && isl_after(link->last_asking, largest) ? now : 0;
	}
	for (uint32_t i = 0; i <= ACK_BITS; i++)
		if (i == 0 || !(ack->missing >> (i - 1) & 1))
			acknowledge(link, largest - i);
	if (ack->missing)
		link->lossy_until = now + ISL_LOSSY_TIME;
	slide_window(link, now);
}

/* Overtaken segments go again at once. With no ack at all, only a packet's worth of the oldest do. */
static void mark_resends(isl_link *link, isl_ms now)
{
	isl_ms timeout = resend_timeout(link);
	isl_ms pause = link->resends < QUICK_RESENDS && !congested(link) ? timeout / 2 : isl_max(timeout, BACKED_OFF);
	size_t allowed = now - link->resent_at >= pause ? ISL_MAX_SEGMENT : 0;
	bool timed_out = false;
	for (uint32_t n = link->oldest_segment; n != link->next_segment; n++) {
		isl_segment *segment = segment_at(link, n);
		if (segment->acked || segment->due)
			continue;
		if (!isl_after(segment->packet, link->largest_acked)) {
			segment->due = true;
		} else if (age(now, segment->sent_at) >= (link->resends ? pause : timeout) && segment->size <= allowed) {
			segment->due = timed_out = true;
			allowed -= segment->size;
		}
	}
	if (timed_out) {
		link->resent_at = now;
		link->resends++;
	}
}

void isl_link_tick(isl_link *link, isl_ms now)
{
	mark_resends(link, now);
	if (link->state_unacked && !link->state_due && link->repairs < MAX_REPAIRS && repairing(link, now) &&
	    now - link->state_sent_at >= resend_timeout(link)) {
		link->state_due = true;
		link->repairs++;
	}
	if (now - link->sent_at >= IDLE_PING || now - link->asked_at >= (link->waiting_since ? OVERDUE_PING : UNASKED_PING))
		link->ping_due = true;
}

void isl_link_resend_all(isl_link *link)
{
	for (uint32_t n = link->oldest_segment; n != link->next_segment; n++)
		segment_at(link, n)->due = true;
}

static void fill_window(isl_link *link, isl_ms now)
{
	if (!in_flight(link))
		link->progress_at = now;
	while (queued(link) && in_flight(link) < link->window) {
		isl_chain entry = link->queue[link->queue_first % ISL_QUEUE];
		const isl_block *first = isl_block_at(link->outgoing, entry);
		isl_segment *segment = segment_at(link, link->next_segment++);
		*segment = (isl_segment){.entry = entry, .offset = link->queue_offset, .size = ISL_MAX_SEGMENT, .type = ISL_FRAME_PART, .due = true};
		link->queue_offset += ISL_MAX_SEGMENT;
		if (link->queue_offset >= first->size) {
			segment->size = (uint16_t)(first->size - segment->offset);
			segment->type = first->tag;
			link->queue_offset = 0;
			link->queue_first++;
		}
	}
}

static void put_segments(isl_link *link, isl_packet_writer *p, isl_sent_packet *sent)
{
	uint8_t data[ISL_MAX_SEGMENT];
	sent->first_segment = (uint16_t)link->oldest_segment;
	for (uint32_t i = 0; i < in_flight(link); i++) {
		isl_segment *segment = segment_at(link, link->oldest_segment + i);
		if (!segment->due || segment->acked)
			continue;
		isl_frame frame = {.type = segment->type, .asks = true, .number = link->oldest_segment + i, .data = {data, segment->size}};
		isl_chain_copy(link->outgoing, segment->entry, segment->offset, segment->size, data);
		if (!isl_put_frame(p, &frame))
			return;
		segment->due = false;
		segment->packet = link->next_packet;
		segment->sent_at = sent->sent_at;
		sent->segments |= (uint32_t)1 << i;
		sent->asks = true;
	}
}

/* Always the long form: five bytes more spare the bookkeeping that SHORT STATE needs. */
static void put_state(isl_link *link, isl_ms now, const isl_state *state, isl_packet_writer *p, isl_sent_packet *sent)
{
	isl_frame frame = {.type = ISL_FRAME_STATE, .number = state->sequence, .clock = state->clock, .data = {state->body, state->size}};
	frame.asks = link->ping_due || repairing(link, now) || now - link->asked_at >= UNASKED_STATE;
	isl_put_frame(p, &frame);
	if (!link->state_unacked)
		link->state_packet = link->next_packet;
	link->state_due = false;
	link->state_unacked = sent->asks = frame.asks;
	link->state_sent_at = now;
	sent->has_state = true;
}

static isl_packet_writer begin(const isl_link *link, uint8_t *buffer, size_t limit)
{
	return isl_begin_packet(isl_write(buffer, limit), isl_token(link->their_key), link->next_packet);
}

isl_bytes isl_link_write(isl_link *link, isl_ms now, const isl_state *state, uint8_t *buffer)
{
	static const uint8_t padding[ISL_CHALLENGE_SIZE - ISL_PACKET_HEADER - 1] = {0};
	isl_packet_writer p = begin(link, buffer, ISL_MAX_OWN_DATAGRAM);
	isl_sent_packet sent = {.number = (uint16_t)link->next_packet, .sent_at = (uint16_t)now};
	if (link->ack_due)
		isl_put_frame(&p, &(isl_frame){.type = ISL_FRAME_ACK, .number = link->largest, .missing = link->missing});
	if (link->state_due && link->next_packet - link->largest_acked <= FAR_AHEAD)
		put_state(link, now, state, &p, &sent);
	fill_window(link, now);
	put_segments(link, &p, &sent);
	if (link->ping_due && (!sent.asks || p.w.size < ISL_CHALLENGE_SIZE + 2))
		sent.asks = isl_put_frame(&p, &(isl_frame){.type = ISL_FRAME_PING, .asks = true, .data = {padding, sizeof padding}});
	isl_bytes packet = isl_end_packet(&p);
	if (packet.size == 0)
		return packet;
	link->ack_due = link->ping_due = false;
	link->sent_at = now;
	if (sent.asks) {
		link->asked_at = now;
		link->last_asking = link->next_packet;
		link->waiting_since = link->waiting_since ? link->waiting_since : now;
		link->history[link->next_packet % ISL_HISTORY] = sent;
	}
	link->next_packet++;
	return packet;
}

isl_bytes isl_link_wrap(isl_link *link, const isl_frame *frame, uint8_t *buffer)
{
	isl_packet_writer p = begin(link, buffer, ISL_MAX_DATAGRAM);
	if (isl_put_frame(&p, frame))
		link->next_packet++;
	return isl_end_packet(&p);
}
