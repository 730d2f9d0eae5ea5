/* What each type of frame holds. */
#include "wire.h"

enum { ANY = ISL_MAX_DATAGRAM };

/* A body is a number and a clock of these sizes, and then from `least` to `most` bytes of data. */
typedef struct {
	uint8_t number, clock;
	uint16_t least, most;
} layout;

/* A type that this peer does not know is all data, so that it can be skipped. */
static layout layout_of(uint8_t type)
{
	switch (type) {
	case ISL_FRAME_ACK:
		return (layout){2, 0, 0, ISL_ACK_SPAN / 8};
	case ISL_FRAME_STATE:
		return (layout){4, 4, ISL_STATE_SIZE, ISL_MAX_STATE_BODY};
	case ISL_FRAME_SHORT_STATE:
		return (layout){1, 2, ISL_STATE_SIZE, ISL_MAX_STATE_BODY};
	case ISL_FRAME_PART:
	case ISL_FRAME_MESSAGE:
	case ISL_FRAME_CONTROL:
		return (layout){2, 0, 1, ISL_MAX_SEGMENT};
	case ISL_FRAME_CLOSE:
		return (layout){1, 0, 0, ANY};
	case ISL_FRAME_FORWARD:
	case ISL_FRAME_FORWARDED:
		return (layout){4, 0, 1, ANY};
	case ISL_FRAME_PING:
	default:
		return (layout){0, 0, 0, ANY};
	}
}

bool isl_parse_body(isl_bytes body, isl_frame *frame)
{
	isl_reader r = isl_read(body);
	layout shape = layout_of(frame->type);
	frame->number = frame->type == ISL_FRAME_CLOSE ? (uint32_t)isl_get_reason(&r) : (uint32_t)isl_get(&r, shape.number);
	frame->clock = (uint32_t)isl_get(&r, shape.clock);
	bool well_formed = !r.bad && r.left >= shape.least && r.left <= shape.most;
	frame->missing = frame->type == ISL_FRAME_ACK ? isl_get(&r, r.left) : 0;
	frame->data = isl_rest(&r);
	return well_formed;
}

/* An ACK leaves out the bytes after its last missing packet. */
static size_t missing_size(uint64_t missing)
{
	size_t size = 0;
	for (; missing != 0; missing >>= 8)
		size++;
	return size;
}

size_t isl_body_size(const isl_frame *frame)
{
	layout shape = layout_of(frame->type);
	return missing_size(frame->missing) + shape.number + shape.clock + frame->data.size;
}

void isl_put_body(isl_writer *w, const isl_frame *frame)
{
	layout shape = layout_of(frame->type);
	isl_put(w, frame->number, shape.number);
	isl_put(w, frame->clock, shape.clock);
	isl_put(w, frame->missing, missing_size(frame->missing));
	isl_put_bytes(w, frame->data);
}
