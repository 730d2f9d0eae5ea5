/* States in: one that a later packet has overtaken is refused, and one that is overdue is asked for. */
#include "link_parts.h"

bool isl_take_state(isl_link *link, isl_frame *frame)
{
	isl_state_receiver *s = &link->state_in;
	bool is_short = frame->type != ISL_FRAME_STATE;
	bool overtaken = s->has_state && isl_after(s->packet, link->reading.number);
	bool lacks_base = is_short && !s->has_state; /* a short stamp counts on from the one before */
	if (overtaken || lacks_base)
		return false;
	if (is_short) {
		frame->number = s->sequence + (uint8_t)(frame->number - s->sequence);
		frame->clock = s->clock + (uint16_t)(frame->clock - s->clock);
	}
	isl_settle_promise(link, &s->next, frame->number != s->sequence);
	if (frame->type == ISL_FRAME_STEADY_STATE)
		isl_await_promise(link, &s->next, frame->lead);
	frame->type = ISL_FRAME_STATE;
	s->has_state = true;
	s->sequence = frame->number;
	s->clock = frame->clock;
	s->packet = link->reading.number;
	return true;
}

void isl_write_nudge(isl_link *link, isl_builder *b)
{
	if (isl_take_nudge(&link->state_in.next))
		isl_put_frame(b, &(isl_frame){.type = ISL_FRAME_NUDGE, .number = link->state_in.sequence});
}
