/* When a program's next frame will come. Frames are many and uneven, so unlike a state's cadence this does not start again at each
 * that is late: it names a later time. */
#include "link_parts.h"

void isl_add_gap(isl_rhythm *r, isl_ms gap)
{
	bool is_pause = gap > ISL_MAX_NEXT;
	if (is_pause || r->count < 1) {
		*r = (isl_rhythm){.gap = isl_micros(gap), .count = is_pause ? 0 : 1};
		return;
	}
	if (r->count < STEADY_RUN)
		r->count++;
	isl_us off = isl_min(isl_micros(gap) - r->gap, r->gap); /* one stall says little about the next frame */
	r->gap += off / r->count;
	r->spread += (isl_distance(off, 0) - r->spread) / STEADY_RUN;
}

/* The other end adds its resend floor before it asks. */
isl_ms isl_next_frame_after(const isl_rhythm *r)
{
	return isl_nearest_millis(r->gap + isl_max(2 * r->spread - isl_micros(RESEND_FLOOR), 0));
}

bool isl_is_regular(const isl_rhythm *r) { return r->count == STEADY_RUN && r->spread < r->gap / 3 && isl_next_frame_after(r) <= ISL_MAX_NEXT; }
