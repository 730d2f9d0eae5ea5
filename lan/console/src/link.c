/* A link's life, and what its owner may ask of it. */
#include "link_parts.h"

void isl_link_open(isl_link *link, isl_ms now, const isl_link_config *config)
{
	memset(link, 0, sizeof *link);
	link->config = *config;
	link->sent_at = link->sent.asked_at = now;
	link->sent.next = isl_first_number(config->remote);
	link->sent.largest_acked = link->sent.next - 1;
	link->received.largest = isl_first_number(config->local) - 1;
	isl_open_send_stream(&link->out, config);
	link->in.pool = config->incoming;
	link->in.next = isl_first_number(config->local);
}

void isl_link_release(isl_link *link)
{
	isl_release_send_stream(&link->out);
	isl_release_receive_stream(&link->in);
	link->values = NULL;
}

void isl_link_queue(isl_link *link, isl_chain entry, isl_order order)
{
	if (!link->failed)
		link->failed = entry == 0 || !isl_add_entry(&link->out.lanes, entry, order);
	if (order == ISL_LAST)
		link->out.credit.leaving = true;
}

void isl_link_hold_ack(isl_link *link, bool held)
{
	if (held && !link->ack_held && link->ack_owed) {
		link->held_ack = link->received;
		link->held_ack_owed = true;
	}
	link->ack_held = held;
}

void isl_link_path_changed(isl_link *link)
{
	link->trip = (isl_round_trip){0};
	link->out.tries = 0;
	isl_link_ping(link);
}

void isl_link_queue_drained(isl_link *link)
{
	link->trip.smoothed = (int32_t)isl_micros(link->trip.base);
	link->trip.spread = link->trip.smoothed / 2;
}

void isl_link_tick(isl_link *link, isl_ms now)
{
	isl_mark_resends(&link->out, link, now);
	isl_mark_repair(link, now);
	isl_mark_due_values(link, now);
	isl_mark_nudge(link, &link->state_in.next, now);
	if (link->values)
		isl_mark_nudge(link, &link->values->in.next, now);
	if (now >= isl_ping_at(link))
		isl_link_ping(link);
}

void isl_link_resend_all(isl_link *link) { isl_mark_all_resends(&link->out); }

size_t isl_link_queued(const isl_link *link) { return isl_queued(&link->out.lanes, ISL_MAIN_LANE); }

bool isl_link_has_credit_for(const isl_link *link, size_t size)
{
	return isl_credit_covers(&link->out.credit, link->out.lanes.waiting_cost + size + ISL_ENTRY_COST);
}

isl_ms isl_link_stuck_for(const isl_link *link, isl_ms now) { return isl_in_flight(&link->out) ? now - link->out.moved_at : 0; }

/* One that is still heard gets at least the usual time, since an ack must cross the link twice. */
isl_ms isl_link_expires_at(const isl_link *link, isl_ms timeout)
{
	isl_ms silent_at = link->heard_at + timeout;
	return isl_link_waiting(link) ? isl_min(silent_at, link->sent.waiting_since + isl_max(timeout, ISL_TIMEOUT)) : silent_at;
}
