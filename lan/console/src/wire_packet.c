#include "wire.h"

enum { TYPE_BITS = 0x3F, ASKS = 0x40, LAST = 0x80, LENGTH_SIZE = 2, ANY = ISL_MAX_DATAGRAM };
enum { MAX_STATE = ISL_STATE_SIZE + ISL_MAX_EXTRA };

/* A frame's body is a number and a clock of these sizes, and then data. */
typedef struct {
	uint8_t number, clock;
	uint16_t least, most;
} layout;

static layout layout_of(uint8_t type)
{
	static const layout layouts[] = {
		[0] = {0, 0, 0, ANY},
		[ISL_FRAME_ACK] = {2, 0, 0, 8},
		[ISL_FRAME_STATE] = {4, 4, ISL_STATE_SIZE, MAX_STATE},
		[ISL_FRAME_SHORT_STATE] = {1, 2, ISL_STATE_SIZE, MAX_STATE},
		[ISL_FRAME_PART] = {2, 0, 1, ISL_MAX_SEGMENT},
		[ISL_FRAME_MESSAGE] = {2, 0, 1, ISL_MAX_SEGMENT},
		[ISL_FRAME_CONTROL] = {2, 0, 1, ISL_MAX_SEGMENT},
		[ISL_FRAME_PING] = {0, 0, 0, ANY},
		[ISL_FRAME_CLOSE] = {1, 0, 0, ANY},
		[ISL_FRAME_FORWARD] = {4, 0, 1, ANY},
		[ISL_FRAME_FORWARDED] = {4, 0, 1, ANY},
	};
	return layouts[type <= ISL_FRAME_FORWARDED ? type : 0];
}

isl_reason isl_get_reason(isl_reader *r)
{
	uint8_t reason = isl_get8(r);
	return reason >= ISL_LEFT && reason <= ISL_BROKEN ? (isl_reason)reason : ISL_BROKEN;
}

bool isl_next_frame(isl_reader *frames, isl_frame *frame)
{
	if (frames->left == 0)
		return false;
	uint8_t head = isl_get8(frames);
	isl_reader body = isl_read(head & LAST ? isl_rest(frames) : isl_take(frames, isl_get16(frames)));
	frame->type = head & TYPE_BITS;
	frame->asks = (head & ASKS) != 0;
	layout shape = layout_of(frame->type);
	frame->number = frame->type == ISL_FRAME_CLOSE ? (uint32_t)isl_get_reason(&body) : (uint32_t)isl_get(&body, shape.number);
	frame->clock = (uint32_t)isl_get(&body, shape.clock);
	if (body.bad || body.left < shape.least || body.left > shape.most || (!(head & LAST) && frames->left == 0))
		frames->bad = true;
	frame->missing = frame->type == ISL_FRAME_ACK ? isl_get(&body, body.left) : 0;
	frame->data = isl_rest(&body);
	return !frames->bad;
}

bool isl_parse_packet(isl_bytes datagram, isl_packet *packet)
{
	isl_frame frame;
	isl_reader r = isl_read(datagram);
	packet->token = (uint32_t)(isl_get(&r, 3) ^ datagram.size);
	packet->number = (uint32_t)isl_get(&r, 3);
	packet->frames = r;
	if (r.left == 0 || datagram.size > ISL_MAX_DATAGRAM)
		return false;
	while (isl_next_frame(&r, &frame))
		continue;
	return !r.bad;
}

isl_packet_writer isl_begin_packet(isl_writer w, uint32_t token, uint32_t number)
{
	isl_packet_writer p = {w, 0};
	isl_put(&p.w, token, 3);
	isl_put(&p.w, number, 3);
	return p;
}

bool isl_put_frame(isl_packet_writer *p, const isl_frame *frame)
{
	layout shape = layout_of(frame->type);
	size_t missing_size = 0;
	for (uint64_t bits = frame->missing; bits != 0; bits >>= 8)
		missing_size++;
	size_t size = missing_size + shape.number + shape.clock + frame->data.size;
	if (1 + LENGTH_SIZE + size > p->w.capacity - p->w.size)
		return false;
	p->last_frame = p->w.size;
	isl_put(&p->w, frame->type | (frame->asks ? (unsigned)ASKS : 0U), 1);
	isl_put(&p->w, size, LENGTH_SIZE);
	isl_put(&p->w, frame->number, shape.number);
	isl_put(&p->w, frame->clock, shape.clock);
	isl_put(&p->w, frame->missing, missing_size);
	isl_put_bytes(&p->w, frame->data);
	return true;
}

isl_bytes isl_end_packet(isl_packet_writer *p)
{
	if (p->last_frame == 0)
		return isl_span(p->w.data, 0);
	uint8_t *head = p->w.data + p->last_frame;
	*head |= LAST;
	p->w.size -= LENGTH_SIZE;
	memmove(head + 1, head + 1 + LENGTH_SIZE, p->w.size - p->last_frame - 1);
	/* With the length in its token, a packet that was cut short belongs to no link. */
	p->w.data[0] ^= (uint8_t)p->w.size;
	p->w.data[1] ^= (uint8_t)(p->w.size >> 8);
	return isl_written(&p->w);
}
