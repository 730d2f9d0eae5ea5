#include "link.h"

enum { MAX_AHEAD = 16384, MAX_BEHIND = 64, NUMBER_MASK = 0xFFFFFF, SEGMENTS_BEHIND = 32768 };

bool isl_link_admits(const isl_link *link, uint32_t *number)
{
	uint32_t ahead = (*number - link->largest) & NUMBER_MASK;
	uint32_t behind = (link->largest - *number) & NUMBER_MASK;
	if (ahead >= 1 && ahead <= MAX_AHEAD) {
		*number = link->largest + ahead;
		return true;
	}
	*number = link->largest - behind;
	return behind >= 1 && behind <= MAX_BEHIND && (link->missing >> (behind - 1) & 1);
}

void isl_link_accept(isl_link *link, isl_ms now, uint32_t number, bool asks)
{
	link->ack_due = link->ack_due || asks;
	if (!isl_after(number, link->largest)) {
		uint32_t bit = link->largest - number - 1;
		if (bit < MAX_BEHIND)
			link->missing &= ~((uint64_t)1 << bit);
		return;
	}
	uint32_t skipped = number - link->largest - 1;
	link->missing = skipped >= MAX_BEHIND ? UINT64_MAX : link->missing << 1 << skipped | (((uint64_t)1 << skipped) - 1);
	link->largest = number;
	if (skipped > 0)
		link->lossy_until = now + ISL_LOSSY_TIME;
}

bool isl_link_on_segment(isl_link *link, const isl_frame *frame)
{
	uint16_t ahead = (uint16_t)(frame->number - link->expected);
	isl_chain *held = &link->held[frame->number % ISL_WINDOW];
	if (ahead >= SEGMENTS_BEHIND || (ahead < ISL_WINDOW && *held))
		return true;
	/* Early segments leave the reserve alone, so the one that they wait for always fits. */
	if (ahead > 0 && ahead < ISL_WINDOW && !isl_pool_can_spare(link->incoming, frame->data.size))
		return false;
	if (ahead >= ISL_WINDOW || !isl_chain_append(link->incoming, held, frame->data, frame->type))
		link->failed = true;
	return !link->failed;
}

uint8_t isl_link_next_entry(isl_link *link, size_t limit, uint8_t *buffer, isl_bytes *entry)
{
	isl_pool *pool = link->incoming;
	while (!link->failed && link->held[link->expected % ISL_WINDOW]) {
		isl_chain *held = &link->held[link->expected++ % ISL_WINDOW];
		uint8_t type = isl_block_at(pool, *held)->tag;
		size_t before = isl_chain_size(pool, link->partial);
		size_t size = isl_chain_size(pool, *held);
		if (before + size > limit) {
			link->failed = true;
			break;
		}
		isl_chain_copy(pool, *held, 0, size, buffer + before);
		isl_chain_release(pool, held);
		if (type != ISL_FRAME_PART) {
			isl_chain_copy(pool, link->partial, 0, before, buffer);
			isl_chain_release(pool, &link->partial);
			*entry = isl_span(buffer, before + size);
			return type;
		}
		link->failed = !isl_chain_append(pool, &link->partial, isl_span(buffer + before, size), type);
	}
	return 0;
}

bool isl_link_on_state(isl_link *link, uint32_t packet, isl_frame *frame)
{
	bool is_short = frame->type == ISL_FRAME_SHORT_STATE;
	if (link->state_seen ? isl_after(link->seen_packet, packet) : is_short)
		return false;
	if (is_short) {
		frame->number = link->seen_sequence + (uint8_t)(frame->number - link->seen_sequence);
		frame->clock = link->seen_clock + (uint16_t)(frame->clock - link->seen_clock);
	}
	link->state_seen = true;
	link->seen_sequence = frame->number;
	link->seen_clock = frame->clock;
	link->seen_packet = packet;
	return true;
}
