/* Keyed values in: the receipts for them. */
#include "link_parts.h"

void isl_on_latest(isl_link *link, const isl_frame *latest)
{
	if (!link->values)
		return;
	isl_latest_receiver *s = &link->values->in;
	isl_us stamp = isl_read_batch(latest->data).stamp;
	s->unconfirmed = true;
	if (isl_after(link->reading.number, s->packet))
		s->packet = link->reading.number;
	if (stamp > s->newest) {
		s->newest = stamp;
		isl_settle_promise(link, &s->next, true);
	}
}

void isl_on_due(isl_link *link, const isl_frame *due)
{
	bool in_newest_packet = isl_after(link->reading.number, link->received.largest);
	if (link->values && in_newest_packet)
		isl_await_promise(link, &link->values->in.next, due->number);
}

static bool put_receipt(isl_link *link, isl_builder *b, uint8_t flags)
{
	isl_frame receipt = {.type = ISL_FRAME_RECEIPT, .lead = flags, .number = link->received.largest, .missing = link->received.missing};
	if (!isl_put_frame(b, &receipt))
		return false;
	link->values->in.unconfirmed = false;
	return true;
}

void isl_write_overdue(isl_link *link, isl_builder *b)
{
	if (link->values && isl_take_nudge(&link->values->in.next))
		put_receipt(link, b, ISL_OVERDUE);
}

void isl_write_receipt(isl_link *link, isl_ms now, isl_builder *b)
{
	isl_latest_receiver *s = link->values ? &link->values->in : NULL;
	if (s && s->unconfirmed && now >= s->receipt_at && put_receipt(link, b, 0))
		s->receipt_at = now + RECEIPT_PACE;
}
