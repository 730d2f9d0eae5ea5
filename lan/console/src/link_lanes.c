/* The entries that wait to be cut into segments, and whose turn it is. */
#include "link_parts.h"

static isl_chain *place_in(isl_lanes *lanes, uint8_t lane, unsigned index)
{
	return lane == ISL_MAIN_LANE ? &lanes->main[index % ISL_MAIN_QUEUE] : &lanes->membership[index % ISL_MEMBERSHIP_QUEUE];
}

static uint32_t blocks_of(const isl_lanes *lanes, isl_chain entry) { return (uint32_t)isl_blocks_for(isl_chain_size(lanes->pool, entry)); }

uint32_t isl_cost_of(const isl_sent_segment *segment)
{
	if (segment->lane == ISL_MEMBERSHIP_LANE)
		return 0;
	return segment->type == ISL_FRAME_PART ? segment->size : (uint32_t)segment->size + ISL_ENTRY_COST;
}

void isl_release_entry(isl_lanes *lanes, isl_chain *entry)
{
	lanes->blocks -= blocks_of(lanes, *entry);
	isl_chain_release(lanes->pool, entry);
}

/* So a link that does not move collects one stand, and not every one. */
static void drop_outdated(isl_lanes *lanes, isl_chain latest)
{
	isl_lane_queue *queue = &lanes->queues[ISL_MEMBERSHIP_LANE];
	size_t begun = queue->offset > 0 ? 1 : 0;
	if (isl_queued(lanes, ISL_MEMBERSHIP_LANE) == begun)
		return;
	isl_chain *last = place_in(lanes, ISL_MEMBERSHIP_LANE, queue->end - 1U);
	if (isl_block_at(lanes->pool, *last)->data[0] == isl_block_at(lanes->pool, latest)->data[0]) {
		isl_release_entry(lanes, last);
		queue->end--;
	}
}

bool isl_add_entry(isl_lanes *lanes, isl_chain entry, isl_order order)
{
	uint8_t lane = order == ISL_AHEAD || order == ISL_LATEST ? ISL_MEMBERSHIP_LANE : ISL_MAIN_LANE;
	size_t capacity = lane == ISL_MAIN_LANE ? ISL_MAIN_QUEUE : ISL_MEMBERSHIP_QUEUE;
	if (order == ISL_LATEST)
		drop_outdated(lanes, entry);
	if (isl_queued(lanes, lane) == capacity)
		return false;
	isl_block_at(lanes->pool, entry)->holders++;
	*place_in(lanes, lane, lanes->queues[lane].end++) = entry;
	lanes->blocks += blocks_of(lanes, entry);
	if (lane == ISL_MAIN_LANE)
		lanes->waiting_cost += (uint32_t)isl_chain_size(lanes->pool, entry) + ISL_ENTRY_COST;
	return true;
}

static void cut(isl_lanes *lanes, uint8_t lane, uint16_t largest, isl_sent_segment *segment)
{
	isl_lane_queue *queue = &lanes->queues[lane];
	isl_chain entry = *place_in(lanes, lane, queue->first);
	const isl_block *first = isl_block_at(lanes->pool, entry);
	*segment = (isl_sent_segment){.entry = entry, .offset = queue->offset, .size = largest, .type = ISL_FRAME_PART, .lane = lane, .due = true};
	queue->offset = (uint16_t)(queue->offset + largest);
	if (queue->offset >= first->size) {
		segment->size = (uint16_t)(first->size - segment->offset);
		segment->type = first->tag;
		queue->offset = 0;
		queue->first++;
	}
	lanes->waiting_cost -= isl_cost_of(segment);
}

bool isl_cut_segment(isl_lanes *lanes, bool main_may_go, uint16_t largest, isl_sent_segment *segment)
{
	bool may_interrupt = lanes->interleave || lanes->queues[ISL_MAIN_LANE].offset == 0;
	if (isl_queued(lanes, ISL_MEMBERSHIP_LANE) > 0 && may_interrupt)
		cut(lanes, ISL_MEMBERSHIP_LANE, largest, segment);
	else if (isl_queued(lanes, ISL_MAIN_LANE) > 0 && main_may_go)
		cut(lanes, ISL_MAIN_LANE, largest, segment);
	else
		return false;
	return true;
}

void isl_release_lanes(isl_lanes *lanes)
{
	for (uint8_t lane = 0; lane < (uint8_t)ISL_LANES; lane++)
		while (isl_queued(lanes, lane) > 0)
			isl_release_entry(lanes, place_in(lanes, lane, lanes->queues[lane].first++));
}
