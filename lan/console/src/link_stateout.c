/* States out: the newest is sent at once, and again on a lossy link if its ack is missing or the other end asks. */
#include "link_parts.h"

/* States after the base at which it is renewed, before a short one can no longer count on from it. */
enum { SPENT_BASE = 200 };

static void add_to_cadence(isl_cadence *c, uint32_t gap)
{
	isl_ms gap8 = 8 * isl_min(gap, ISL_MAX_NEXT + 2 * STEADY_SPREAD);
	if (isl_distance(gap8, c->gap8) <= (isl_ms)8 * STEADY_SPREAD) {
		c->gap8 = (uint16_t)(c->gap8 + (gap8 - c->gap8) / STEADY_RUN);
		c->run = (uint8_t)isl_min(c->run + 1, STEADY_RUN);
		return;
	}
	/* One late timer does not change the pace; a second odd gap in a row does. */
	if (c->run == 0)
		c->gap8 = (uint16_t)gap8;
	c->run = 0;
}

static isl_ms gap_of(const isl_cadence *c) { return (c->gap8 + 4) / 8; }
static bool is_steady(const isl_cadence *c) { return c->run == STEADY_RUN && gap_of(c) <= ISL_MAX_NEXT; }

void isl_link_offer_state(isl_link *link, isl_state state)
{
	isl_state_sender *s = &link->state_out;
	add_to_cadence(&s->cadence, state.clock - s->newest.clock);
	s->expected = s->promised && is_steady(&s->cadence);
	s->newest = state;
	s->due = true;
	s->awaited = false;
	s->repairs = 0;
}

void isl_link_withdraw_state(isl_link *link)
{
	isl_state_sender *s = &link->state_out;
	s->newest.body = ISL_NO_BYTES;
	s->due = s->awaited = s->promised = false;
}

void isl_acknowledge_state(isl_state_sender *s, uint32_t packet)
{
	if (s->awaited && !isl_after(s->packet, packet))
		s->awaited = s->due = false;
	if (s->has_next_base && !isl_after(s->next_base_packet, packet)) {
		s->base = s->next_base;
		s->has_base = true;
		s->has_next_base = false;
	}
}

/* At once, except on a link so thin that a packet's headers count. There one ack may wait a little for a state that is due.
 * A member that is polled once a frame has kept it waiting already. */
isl_ms isl_ack_due_at(const isl_link *link, isl_ms now)
{
	const isl_state_sender *s = &link->state_out;
	isl_ms until_next = gap_of(&s->cadence) - isl_age(now, s->offered_at);
	bool state_is_near = s->newest.body.size > 0 && is_steady(&s->cadence) && until_next > 0 && until_next < ACK_WAIT;
	bool is_thin = isl_smoothed(&link->trip) > HOPELESS_TRIP && isl_growing(&link->trip);
	return link->config.strain->prompt && is_thin && state_is_near && !link->ack_owed ? now + until_next + STEADY_SPREAD : now;
}

static void repair(isl_link *link, isl_ms now)
{
	isl_state_sender *s = &link->state_out;
	if (!s->due && s->repairs < MAX_REPAIRS && isl_repairing(link, now)) {
		s->due = true;
		s->repairs++;
	}
}

void isl_on_nudge(isl_link *link, isl_ms now, const isl_frame *nudge)
{
	isl_state_sender *s = &link->state_out;
	bool lacks_newest = s->newest.body.size > 0 && nudge->number != (uint8_t)s->newest.sequence;
	if (!lacks_newest || isl_crossed(link, now, s->sent_at))
		return;
	if (link->config.remote_polled)
		s->expected = false; /* its next nudge is a frame away, so this state is repaired by acks from now on */
	repair(link, now);
}

void isl_mark_repair(isl_link *link, isl_ms now)
{
	const isl_state_sender *s = &link->state_out;
	if (!s->awaited)
		return;
	isl_ms wait = s->repairs > 0 ? isl_resend_after(link, now, s->repairs) : isl_ack_timeout(link);
	if (now - s->sent_at >= wait)
		repair(link, now);
}

static bool can_be_short(const isl_state_sender *s)
{
	return s->has_base && s->newest.sequence - s->base.sequence <= UINT8_MAX && s->newest.clock - s->base.clock <= UINT16_MAX;
}

static bool asks_for_ack(const isl_link *link, isl_ms now)
{
	const isl_state_sender *s = &link->state_out;
	bool base_is_spent = !can_be_short(s) || s->newest.sequence - s->base.sequence > SPENT_BASE;
	bool needs_base = base_is_spent && !isl_link_waiting(link);
	bool repaired_by_ack = !s->expected && isl_repairing(link, now);
	return link->ping_owed || needs_base || repaired_by_ack || now - link->sent.asked_at >= ASK_INTERVAL;
}

static void note_asked(isl_state_sender *s, uint32_t packet)
{
	if (!s->awaited)
		s->packet = packet;
	if (!s->has_next_base) {
		s->next_base = (isl_state_base){s->newest.sequence, s->newest.clock};
		s->next_base_packet = packet;
		s->has_next_base = true;
	}
}

void isl_write_state(isl_link *link, isl_ms now, isl_builder *b, isl_sent_packet *record)
{
	isl_state_sender *s = &link->state_out;
	if (!s->due || isl_far_ahead(link))
		return;
	if (s->repairs == 0)
		s->offered_at = (uint16_t)now;
	isl_frame frame = {.type = ISL_FRAME_STATE, .number = s->newest.sequence, .clock = s->newest.clock, .data = s->newest.body};
	frame.wants_ack = asks_for_ack(link, now);
	s->promised = can_be_short(s) && link->config.remote_nudges && is_steady(&s->cadence) && isl_repairing(link, now);
	if (can_be_short(s))
		frame.type = s->promised ? ISL_FRAME_STEADY_STATE : ISL_FRAME_SHORT_STATE;
	if (s->promised)
		frame.lead = (uint8_t)isl_max(gap_of(&s->cadence) - isl_age(now, s->offered_at), 0);
	isl_put_frame(b, &frame);
	if (frame.wants_ack)
		note_asked(s, link->sent.next);
	s->due = false;
	s->awaited = frame.wants_ack && !s->expected;
	s->sent_at = now;
	record->awaited = frame.wants_ack;
	record->has_state = true;
}
