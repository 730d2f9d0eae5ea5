/* The stream in: segments are held until their turn, and joined into entries. */
#include "link_parts.h"

/* A held segment's tag has its type, and above that its lane. */
enum { TAG_TYPE_MASK = 0x0F, TAG_LANE_SHIFT = 4 };

isl_segment_result isl_add_segment(isl_receive_stream *s, const isl_frame *segment)
{
	uint16_t ahead = (uint16_t)(segment->number - s->next);
	isl_chain *held = &s->held[segment->number % ISL_WINDOW];
	bool delivered = ahead > INT16_MAX;
	if (delivered)
		return ISL_SEGMENT_HELD;
	if (ahead >= ISL_WINDOW || segment->lane >= ISL_LANES)
		return ISL_SEGMENT_VIOLATION;
	if (*held)
		return ISL_SEGMENT_HELD;
	/* Early segments leave the reserve alone, so the one that they wait for always fits. */
	if (ahead > 0 && !isl_pool_can_spare(s->pool, segment->data.size))
		return ISL_SEGMENT_DROPPED;
	uint8_t tag = (uint8_t)(segment->type | segment->lane << TAG_LANE_SHIFT);
	return isl_chain_append(s->pool, held, segment->data, tag) ? ISL_SEGMENT_HELD : ISL_SEGMENT_VIOLATION;
}

static bool lane_allows(uint8_t lane, size_t size) { return lane == ISL_MAIN_LANE || size <= ISL_MAX_CONTROL; }

/* Whether it is for an application to read, and so has no place in the membership lane. */
static bool needs_credit(const isl_frame *entry)
{
	uint8_t kind = entry->data.data[0];
	return entry->type == ISL_FRAME_MESSAGE || kind == ISL_CONTROL_MAIL || kind == ISL_CONTROL_JOIN;
}

isl_read_result isl_next_entry(isl_receive_stream *s, isl_writer space, isl_frame *entry)
{
	while (s->held[s->next % ISL_WINDOW]) {
		isl_chain *held = &s->held[s->next++ % ISL_WINDOW];
		uint8_t type = isl_block_at(s->pool, *held)->tag & TAG_TYPE_MASK;
		uint8_t lane = isl_block_at(s->pool, *held)->tag >> TAG_LANE_SHIFT;
		isl_chain *partial = &s->partial[lane];
		size_t before = isl_chain_size(s->pool, *partial);
		size_t size = isl_chain_size(s->pool, *held);
		if (before + size > space.capacity || !lane_allows(lane, before + size))
			return ISL_READ_VIOLATION;
		isl_chain_copy(s->pool, *held, 0, size, space.data + before);
		isl_chain_release(s->pool, held);
		if (type != ISL_FRAME_PART) {
			isl_chain_copy(s->pool, *partial, 0, before, space.data);
			isl_chain_release(s->pool, partial);
			*entry = (isl_frame){.type = type, .data = {space.data, before + size}};
			return lane == ISL_MEMBERSHIP_LANE && needs_credit(entry) ? ISL_READ_VIOLATION : ISL_READ_DELIVERY;
		}
		if (!isl_chain_append(s->pool, partial, isl_span(space.data + before, size), type))
			return ISL_READ_VIOLATION;
	}
	return ISL_READ_END;
}

void isl_release_receive_stream(isl_receive_stream *s)
{
	for (int i = 0; i < ISL_WINDOW; i++)
		isl_chain_release(s->pool, &s->held[i]);
	for (int lane = 0; lane < ISL_LANES; lane++)
		isl_chain_release(s->pool, &s->partial[lane]);
}
