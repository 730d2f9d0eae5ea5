/* The stream out: entries wait in a queue, and then as segments in a window until their ack. */
#include "link_parts.h"

static isl_sent_segment *segment_at(isl_send_stream *s, uint32_t number) { return &s->segments[number % ISL_WINDOW]; }

void isl_open_send_stream(isl_send_stream *s, const isl_link_config *config)
{
	s->pool = config->outgoing;
	s->largest_segment = isl_largest_segment(config->budget);
	s->window = config->remote_window < ISL_WINDOW ? config->remote_window : ISL_WINDOW;
	s->base = s->next = isl_first_number(config->remote);
}

static void release_oldest(isl_send_stream *s)
{
	isl_sent_segment *segment = segment_at(s, s->base++);
	if (segment->type != ISL_FRAME_PART)
		isl_chain_release(s->pool, &segment->entry);
}

void isl_release_send_stream(isl_send_stream *s)
{
	while (isl_in_flight(s))
		release_oldest(s);
	while (isl_queued(s))
		isl_chain_release(s->pool, &s->queue[s->queue_first++ % ISL_QUEUE]);
}

bool isl_add_entry(isl_send_stream *s, isl_chain entry)
{
	if (isl_queued(s) == ISL_QUEUE)
		return false;
	isl_block_at(s->pool, entry)->holders++;
	s->queue[s->queue_end++ % ISL_QUEUE] = entry;
	return true;
}

void isl_acknowledge_segments(isl_send_stream *s, const isl_sent_packet *record)
{
	for (uint32_t i = 0, carried = record->segments; carried != 0; i++, carried >>= 1) {
		uint16_t index = (uint16_t)(record->first_segment + i - s->base);
		if ((carried & 1) && index < isl_in_flight(s))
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

/* Overtaken segments go again at once. With no ack at all, only a packet's worth of the oldest do. */
void isl_mark_resends(isl_send_stream *s, const isl_link *link, isl_ms now)
{
	isl_ms pause = isl_resend_after(link, s->tries);
	isl_ms timeout = s->tries ? pause : isl_ack_timeout(&link->trip);
	size_t allowed = now - s->resent_at >= pause ? s->largest_segment : 0;
	bool timed_out = false;
	for (uint32_t n = s->base; n != s->next; n++) {
		isl_sent_segment *segment = segment_at(s, n);
		if (segment->acked || segment->due)
			continue;
		bool overtaken = isl_link_answered_since(link, segment->packet);
		if (overtaken) {
			segment->due = true;
		} else if (isl_age(now, segment->sent_at) >= timeout && segment->size <= allowed) {
			segment->due = timed_out = true;
			allowed -= segment->size;
		}
	}
	if (timed_out) {
		s->resent_at = now;
		s->tries++;
	}
}

void isl_mark_all_resends(isl_send_stream *s)
{
	for (uint32_t n = s->base; n != s->next; n++)
		segment_at(s, n)->due = true;
}

static void fill_window(isl_send_stream *s, isl_ms now)
{
	if (!isl_in_flight(s))
		s->moved_at = now;
	while (isl_queued(s) && isl_in_flight(s) < s->window) {
		isl_chain entry = s->queue[s->queue_first % ISL_QUEUE];
		const isl_block *first = isl_block_at(s->pool, entry);
		isl_sent_segment *segment = segment_at(s, s->next++);
		*segment = (isl_sent_segment){.entry = entry, .offset = s->queue_offset, .size = s->largest_segment, .type = ISL_FRAME_PART, .due = true};
		s->queue_offset = (uint16_t)(s->queue_offset + s->largest_segment);
		if (s->queue_offset >= first->size) {
			segment->size = (uint16_t)(first->size - segment->offset);
			segment->type = first->tag;
			s->queue_offset = 0;
			s->queue_first++;
		}
	}
}

void isl_write_segments(isl_send_stream *s, isl_ms now, uint32_t packet, isl_builder *b, isl_sent_packet *record)
{
	uint8_t data[ISL_MAX_SEGMENT];
	fill_window(s, now);
	record->first_segment = (uint16_t)s->base;
	for (uint32_t i = 0; i < isl_in_flight(s); i++) {
		isl_sent_segment *segment = segment_at(s, s->base + i);
		if (!segment->due || segment->acked)
			continue;
		isl_frame frame = {.type = segment->type, .wants_ack = true, .number = s->base + i, .data = {data, segment->size}};
		isl_chain_copy(s->pool, segment->entry, segment->offset, segment->size, data);
		if (!isl_put_frame(b, &frame))
			return;
		segment->due = false;
		segment->packet = packet;
		segment->sent_at = (uint16_t)now;
		record->segments |= (uint32_t)1 << i;
		record->awaited = true;
	}
}
