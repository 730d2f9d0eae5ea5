/* States out: the newest is sent at once, and again on a lossy link until it is acknowledged. */
#include "link_parts.h"

void isl_link_offer_state(isl_link *link, isl_state state) { link->state_out = (isl_state_sender){.newest = state, .due = true}; }

void isl_link_withdraw_state(isl_link *link) { link->state_out = (isl_state_sender){0}; }

void isl_acknowledge_state(isl_state_sender *s, uint32_t packet)
{
	if (s->awaited && !isl_after(s->packet, packet))
		s->awaited = s->due = false;
}

/* Whether resending a lost state would help: the link loses packets, but not because it is full. */
static bool repairing(const isl_link *link, isl_ms now) { return now < link->lossy_until && !isl_congested(link, now); }

/* Holds states back in an outage, before their packet numbers leave the range that the other end accepts. */
static bool far_ahead(const isl_link *link) { return link->sent.next - link->sent.largest_acked > MAX_PACKET_JUMP / 2; }

void isl_mark_repair(isl_link *link, isl_ms now)
{
	isl_state_sender *s = &link->state_out;
	bool seems_lost = s->awaited && !s->due && now - s->sent_at >= isl_ack_timeout(link);
	if (seems_lost && s->repairs < MAX_REPAIRS && repairing(link, now)) {
		s->due = true;
		s->repairs++;
	}
}

/* Always the long form: five bytes more spare the bookkeeping that SHORT STATE needs. */
void isl_write_state(isl_link *link, isl_ms now, isl_builder *b, isl_sent_packet *record)
{
	isl_state_sender *s = &link->state_out;
	if (!s->due || far_ahead(link))
		return;
	isl_frame frame = {.type = ISL_FRAME_STATE, .number = s->newest.sequence, .clock = s->newest.clock, .data = s->newest.body};
	frame.wants_ack = link->ping_owed || repairing(link, now) || now - link->sent.asked_at >= ASK_INTERVAL;
	isl_put_frame(b, &frame);
	if (!s->awaited)
		s->packet = link->sent.next;
	s->due = false;
	s->awaited = record->awaited = frame.wants_ack;
	s->sent_at = now;
	record->has_state = true;
}
