/* States in: one that a later packet has overtaken is refused. */
#include "link_parts.h"

bool isl_take_state(isl_state_receiver *s, uint32_t packet, isl_frame *frame)
{
	bool is_short = frame->type == ISL_FRAME_SHORT_STATE;
	bool overtaken = s->has_state && isl_after(s->packet, packet);
	bool lacks_base = is_short && !s->has_state; /* a short stamp counts on from the one before */
	if (overtaken || lacks_base)
		return false;
	if (is_short) {
		frame->type = ISL_FRAME_STATE;
		frame->number = s->sequence + (uint8_t)(frame->number - s->sequence);
		frame->clock = s->clock + (uint16_t)(frame->clock - s->clock);
	}
	*s = (isl_state_receiver){true, frame->number, frame->clock, packet};
	return true;
}
