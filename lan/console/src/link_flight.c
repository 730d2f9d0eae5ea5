/* The stream data that is under way. */
#include "link_parts.h"

bool isl_may_queue(const isl_send_stream *s)
{
	size_t bytes = 0;
	for (uint32_t n = s->base; n != s->next; n++)
		if (!s->segments[n % ISL_WINDOW].acked)
			bytes += s->segments[n % ISL_WINDOW].size;
	return bytes > (size_t)QUEUEING_SEGMENTS * ISL_MAX_SEGMENT;
}
