#include "link.h"

enum { HANDSHAKE_TIMEOUT = 2000 };

void isl_link_open(isl_link *link, isl_ms now, isl_key own_key, const isl_signal *hello, isl_pool *outgoing, isl_pool *incoming)
{
	memset(link, 0, sizeof *link);
	link->outgoing = outgoing;
	link->incoming = incoming;
	link->own_key = own_key;
	link->their_key = hello->key;
	link->opened_at = link->sent_at = link->asked_at = now;
	link->window = hello->window < ISL_WINDOW ? hello->window : ISL_WINDOW;
	link->next_packet = link->oldest_segment = link->next_segment = isl_first_number(hello->key);
	link->largest_acked = link->next_packet - 1;
	link->expected = isl_first_number(own_key);
	link->largest = link->expected - 1;
	link->ping_due = true;
}

void isl_link_release(isl_link *link)
{
	for (; link->oldest_segment != link->next_segment; link->oldest_segment++) {
		isl_segment *segment = &link->segments[link->oldest_segment % ISL_WINDOW];
		if (segment->type != ISL_FRAME_PART)
			isl_chain_release(link->outgoing, &segment->entry);
	}
	for (; link->queue_first != link->queue_end; link->queue_first++)
		isl_chain_release(link->outgoing, &link->queue[link->queue_first % ISL_QUEUE]);
	for (int i = 0; i < ISL_WINDOW; i++)
		isl_chain_release(link->incoming, &link->held[i]);
	isl_chain_release(link->incoming, &link->partial);
}

bool isl_link_timed_out(const isl_link *link, isl_ms now)
{
	if (!link->heard_at)
		return now - link->opened_at >= HANDSHAKE_TIMEOUT;
	return now - link->heard_at >= ISL_TIMEOUT || isl_link_overdue(link, now) >= ISL_TIMEOUT;
}
