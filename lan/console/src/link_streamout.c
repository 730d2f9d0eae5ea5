/* The stream out: segments wait in a window until their ack. */
#include "link_parts.h"

static isl_sent_segment *segment_at(isl_send_stream *s, uint32_t number) { return &s->segments[number % ISL_WINDOW]; }

void isl_open_send_stream(isl_send_stream *s, const isl_link_config *config)
{
	s->lanes.pool = config->outgoing;
	s->lanes.interleave = config->remote_lanes;
	s->credit.required = config->remote_lanes && config->remote_grants;
	s->credit.limit = ISL_CREDIT_WINDOW;
	s->largest_segment = isl_largest_segment(config->budget);
	s->window = config->remote_window < ISL_WINDOW ? config->remote_window : ISL_WINDOW;
	s->base = s->next = isl_first_number(config->remote);
}

static void release_oldest(isl_send_stream *s)
{
	isl_sent_segment *segment = segment_at(s, s->base++);
	if (segment->type != ISL_FRAME_PART)
		isl_release_entry(&s->lanes, &segment->entry);
}

void isl_release_send_stream(isl_send_stream *s)
{
	while (isl_in_flight(s))
		release_oldest(s);
	isl_release_lanes(&s->lanes);
}

void isl_acknowledge_segments(isl_send_stream *s, const isl_sent_packet *record)
{
	for (uint32_t i = 0; i < ISL_WINDOW; i++) {
		uint16_t index = (uint16_t)(record->first_segment + i - s->base);
		if ((record->segments[i / 8] >> i % 8 & 1) && index < isl_in_flight(s))
			segment_at(s, s->base + index)->acked = true;
	}
}

void isl_slide_window(isl_send_stream *s, isl_ms now)
{
	while (isl_in_flight(s) && segment_at(s, s->base)->acked) {
		release_oldest(s);
		s->moved_at = now;
		s->tries = 0;
	}
}

/* Overtaken segments go again as soon as no carrier can still have them. With no ack at all, only a packet's worth of the oldest do. */
void isl_mark_resends(isl_send_stream *s, const isl_link *link, isl_ms now)
{
	if (!isl_in_flight(s))
		return;
	isl_ms pause = isl_resend_after(link, now, s->tries);
	isl_ms timeout = s->tries ? pause : isl_ack_timeout(link);
	size_t allowed = now - s->resent_at >= pause ? s->largest_segment : 0;
	bool timed_out = false;
	for (uint32_t n = s->base; n != s->next; n++) {
		isl_sent_segment *segment = segment_at(s, n);
		if (segment->acked || segment->due)
			continue;
		bool overtaken = isl_link_answered_since(link, segment->packet);
		isl_ms sent_at = now - isl_since(now, segment->sent_at); /* in the future while its hold lasts */
		if (overtaken) {
			segment->due = now >= sent_at;
		} else if (now >= isl_after_outage(link, sent_at, sent_at + timeout) && segment->size <= allowed) {
			segment->due = true;
			timed_out = true;
			allowed -= segment->size;
		}
	}
	if (timed_out) {
		s->resent_at = now + link->hold;
		s->tries++;
	}
}

void isl_mark_all_resends(isl_send_stream *s)
{
	for (uint32_t n = s->base; n != s->next; n++)
		segment_at(s, n)->due = true;
}

/* Whether small messages wait for an ack, so as to share a packet. In crowded air a datagram for each would keep the queue full
 * for good. With a hold they share their carrier's datagrams already. */
static bool is_gathering(const isl_send_stream *s, const isl_link *link, isl_ms now)
{
	const isl_strain *strain = link->config.strain;
	if (link->hold || !isl_crowded(&strain->air, now))
		return false;
	bool has_its_share = strain->links > 0 && isl_in_flight(s) >= isl_max(CROWDED_SEGMENTS / (strain->links * (strain->links + 1)), 1);
	bool more_may_come = !s->credit.leaving && s->lanes.queues[ISL_MAIN_LANE].offset == 0;
	size_t waiting_bytes = s->lanes.waiting_cost - isl_queued(&s->lanes, ISL_MAIN_LANE) * ISL_ENTRY_COST;
	return has_its_share && more_may_come && waiting_bytes < s->largest_segment;
}

static void fill_window(isl_send_stream *s, isl_ms now, bool gathering)
{
	if (!isl_in_flight(s))
		s->moved_at = now;
	while (isl_in_flight(s) < s->window && isl_cut_segment(&s->lanes, !gathering && isl_credit_available(&s->credit), s->largest_segment, segment_at(s, s->next)))
		s->credit.used += isl_cost_of(segment_at(s, s->next++));
	isl_note_waiting(&s->credit, now, isl_queued(&s->lanes, ISL_MAIN_LANE) > 0);
}

void isl_write_segments(isl_send_stream *s, const isl_link *link, isl_ms now, isl_builder *b, isl_sent_packet *record)
{
	uint8_t data[ISL_MAX_SEGMENT];
	fill_window(s, now, is_gathering(s, link, now));
	record->first_segment = (uint16_t)s->base;
	for (uint32_t i = 0; i < isl_in_flight(s); i++) {
		isl_sent_segment *segment = segment_at(s, s->base + i);
		if (!segment->due || segment->acked)
			continue;
		isl_frame frame = {.type = segment->type, .wants_ack = true, .number = s->base + i, .data = {data, segment->size}};
		frame.lane = s->lanes.interleave ? segment->lane : ISL_MAIN_LANE;
		isl_chain_copy(s->lanes.pool, segment->entry, segment->offset, segment->size, data);
		if (!isl_put_frame(b, &frame))
			return;
		segment->due = false;
		segment->packet = link->sent.next;
		segment->sent_at = (uint16_t)(now + link->hold);
		record->segments[i / 8] |= (uint8_t)(1U << i % 8);
		record->awaited = true;
	}
}
