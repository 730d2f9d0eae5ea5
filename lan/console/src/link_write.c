/* Writes a packet's frames, within the link's budget. */
#include "link_parts.h"

/* A CHALLENGE is never larger than what drew it. So a ping is padded to that size, and a new address can be proven. */
enum { PINGING_FRAMES = ISL_CHALLENGE_SIZE - ISL_PACKET_HEADER };

/* Makes the frames in `b`, if there are any, the link's next packet. */
static isl_packet number_packet(isl_link *link, isl_builder *b)
{
	isl_packet packet = {.number = link->sent.next, .frames = isl_end_frames(b)};
	if (packet.frames.size > 0)
		link->sent.next++;
	return packet;
}

static void write_ack(const isl_received_packets *received, isl_builder *b)
{
	isl_put_frame(b, &(isl_frame){.type = ISL_FRAME_ACK, .number = received->largest, .missing = received->missing});
}

static void write_acks(isl_link *link, isl_ms now, isl_builder *b)
{
	bool has_company = link->state_out.due || isl_queued(&link->out.lanes, ISL_MAIN_LANE) > 0 || isl_link_has_latest(link);
	if (link->ack_held || (now < link->ack_at && !has_company))
		return;
	if (link->held_ack_owed)
		write_ack(&link->held_ack, b);
	if (link->ack_owed)
		write_ack(&link->received, b);
	link->ack_owed = link->held_ack_owed = false;
}

static bool put_ping(isl_builder *b)
{
	static const uint8_t padding[PINGING_FRAMES - 1] = {0};
	return isl_put_frame(b, &(isl_frame){.type = ISL_FRAME_PING, .wants_ack = true, .data = {padding, sizeof padding}});
}

static void write_ping(const isl_link *link, isl_builder *b, isl_sent_packet *record)
{
	bool already_a_ping = record->awaited && isl_frames_size(b) >= PINGING_FRAMES;
	if (link->ping_owed && !already_a_ping)
		record->awaited = put_ping(b);
}

/* A flush has only so many packets, so the two take turns at going first. */
static void write_values_and_segments(isl_link *link, isl_ms now, isl_builder *b, isl_sent_packet *record)
{
	bool values_first = link->sent.next % 2 == 0;
	if (values_first)
		isl_write_latest(link, now, b, record);
	isl_write_segments(&link->out, link, now, b, record);
	if (!values_first)
		isl_write_latest(link, now, b, record);
}

static bool has_segments(const isl_sent_packet *record)
{
	for (size_t i = 0; i < sizeof record->segments; i++)
		if (record->segments[i])
			return true;
	return false;
}

static void await_ack(isl_link *link, isl_ms now, const isl_sent_packet *record)
{
	isl_await_ack(&link->sent, now, record);
	isl_await_landing(link);
}

isl_packet isl_link_poll(isl_link *link, isl_ms now, uint8_t *buffer)
{
	isl_builder b = isl_begin_frames(buffer, link->config.budget);
	isl_sent_packet record = {.sent_at = (uint16_t)now, .held = link->hold != 0};
	write_acks(link, now, &b);
	isl_write_nudge(link, &b);
	isl_write_overdue(link, &b);
	isl_write_state(link, now, &b, &record);
	write_values_and_segments(link, now, &b, &record);
	write_ping(link, &b, &record);
	link->ping_owed = false;
	if (record.awaited)
		await_ack(link, now, &record);
	if (isl_frames_size(&b) > 0) {
		isl_write_receipt(link, now, &b);
		link->sent_at = now;
	}
	isl_packet packet = number_packet(link, &b);
	packet.has_segments = has_segments(&record);
	return packet;
}

isl_packet isl_link_finish(isl_link *link, isl_ms now, isl_builder *frames, bool asks)
{
	if (asks) {
		isl_sent_packet record = {.sent_at = (uint16_t)now, .awaited = true, .behind_others = true};
		isl_ask_for_ack(frames);
		await_ack(link, now, &record);
	}
	link->sent_at = now;
	return number_packet(link, frames);
}

isl_packet isl_link_probe(isl_link *link, isl_ms now, uint8_t *buffer)
{
	isl_builder b = isl_begin_frames(buffer, link->config.budget);
	put_ping(&b);
	return isl_link_finish(link, now, &b, true);
}

isl_packet isl_link_close(isl_link *link, uint8_t *buffer, isl_reason why, bool final)
{
	isl_builder b = isl_begin_frames(buffer, link->config.budget);
	isl_put_frame(&b, &(isl_frame){.type = ISL_FRAME_CLOSE, .number = why, .final = final});
	return number_packet(link, &b);
}

/* It may use the space between the budget and the largest datagram, which is kept for it. */
isl_packet isl_link_detour(isl_link *link, uint8_t *buffer, uint8_t type, isl_id member, isl_bytes datagram)
{
	isl_builder b = isl_begin_frames(buffer, ISL_MAX_DATAGRAM - ISL_PACKET_HEADER);
	isl_put_frame(&b, &(isl_frame){.type = type, .number = member, .data = datagram});
	return number_packet(link, &b);
}
