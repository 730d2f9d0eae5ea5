/* How long a link waits before it asks or sends again. */
#include "link_parts.h"

bool isl_congested(const isl_link *link) { return link->trip.smoothed8 / 8 > HOPELESS_TRIP; }

isl_ms isl_ping_at(const isl_link *link)
{
	isl_ms asked_at = link->sent.asked_at;
	if (isl_link_waiting(link))
		return asked_at + (asked_at - link->sent.waiting_since > ALARM_AFTER ? ALARM_RETRY : PING_RETRY);
	return isl_min(link->sent_at + IDLE_INTERVAL, asked_at + PING_INTERVAL);
}

isl_ms isl_resend_after(const isl_link *link, unsigned tries)
{
	isl_ms timeout = isl_ack_timeout(&link->trip);
	/* The first wait showed that the packet was lost, so the next few can be short. */
	bool quick = tries < QUICK_TRIES && !isl_congested(link);
	return quick ? timeout / 2 : isl_max(timeout, RESEND_BACKED_OFF);
}
