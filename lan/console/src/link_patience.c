/* How long a link waits before it asks or sends again. */
#include "link_parts.h"

bool isl_congested(const isl_link *link, isl_ms now)
{
	return isl_crowded(&link->config.strain->air, now) || isl_growing(&link->trip) || isl_smoothed(&link->trip) > HOPELESS_TRIP;
}

bool isl_repairing(const isl_link *link, isl_ms now)
{
	bool alive = now - link->heard_at < (isl_ms)2 * IDLE_INTERVAL && !isl_far_ahead(link);
	return now < link->lossy_until && alive && !isl_congested(link, now);
}

bool isl_crossed(const isl_link *link, isl_ms now, isl_ms sent_at) { return now - sent_at < isl_max(link->trip.base, 1); }

/* Keeps a link from sending again into a queue that only the others have measured yet, or that keeps many of them from being
 * answered at all. */
static isl_ms least_wait(const isl_link *link)
{
	const isl_strain *strain = link->config.strain;
	isl_ms trip = isl_air_trip(&strain->air);
	bool queued = isl_air_queue(&strain->air) >= NOTICEABLE_QUEUE || trip >= HOPELESS_TRIP;
	bool behind = !isl_measured(&link->trip) || trip > isl_trip_timeout(&link->trip);
	isl_ms wait = queued && behind ? isl_min(2 * trip, LONGEST_WAIT) : 0;
	bool unanswered = !isl_measured(&link->trip) || isl_link_unanswered(link, link->sent.asked_at) >= ISL_SILENT_AFTER;
	return unanswered ? isl_max(wait, SILENT_PACE * (strain->silent - FEW_SILENT)) : wait;
}

/* Polls once a frame cannot see a queue that is shorter than one. So unless packets are being lost, an ack gets a frame more. */
isl_ms isl_ack_timeout(const isl_link *link)
{
	const isl_strain *strain = link->config.strain;
	isl_ms unseen = link->heard_at < link->lossy_until ? 0 : isl_min(strain->own_wait, ISL_POLL_WAIT);
	return isl_max(isl_trip_timeout(&link->trip) + strain->air.patience + strain->burst + unseen, least_wait(link));
}

isl_ms isl_after_outage(const isl_link *link, isl_ms sent_at, isl_ms retry_at)
{
	isl_ms end = link->config.strain->air.outage_end;
	return sent_at < end ? isl_max(retry_at, end + OUTAGE_GRACE) : retry_at;
}

/* Stretches the usual wait between tries. Thrift sets in as the silence grows, so that one lost packet costs no more than usual. */
static isl_ms stretched(const isl_link *link, isl_ms usual, isl_ms now)
{
	const isl_strain *strain = link->config.strain;
	return isl_max(usual * isl_strain_sharing(strain), isl_min(isl_link_unanswered(link, now) / 2, usual * strain->thrift));
}

static isl_ms alarm_after(const isl_link *link)
{
	isl_ms timeout = link->config.strain->timeout;
	return timeout && timeout < ISL_TIMEOUT ? timeout / 4 : ALARM_AFTER;
}

isl_ms isl_ping_at(const isl_link *link)
{
	isl_ms asked_at = link->sent.asked_at;
	if (!isl_link_waiting(link) && link->hold)
		return asked_at + PING_INTERVAL; /* the carrier shows that the member is there */
	if (!isl_link_waiting(link))
		return isl_min(link->sent_at + IDLE_INTERVAL, asked_at + PING_INTERVAL);
	if (isl_link_unanswered(link, asked_at) > alarm_after(link))
		return asked_at + link->hold + isl_max(stretched(link, ALARM_RETRY, asked_at), least_wait(link));
	isl_ms growing = isl_min(isl_max(isl_link_unanswered(link, asked_at) / 2, PING_RETRY), stretched(link, RESEND_CEILING, asked_at));
	return isl_after_outage(link, asked_at, asked_at + link->hold + isl_max(growing, 2 * isl_ack_timeout(link)));
}

static unsigned quick_tries(const isl_link *link, isl_ms now)
{
	if (isl_congested(link, now))
		return 0;
	return now < link->lossy_until ? QUICK_TRIES_LOSSY : QUICK_TRIES_CLEAN;
}

isl_ms isl_resend_after(const isl_link *link, isl_ms now, unsigned tries)
{
	isl_ms timeout = isl_ack_timeout(link);
	/* The first wait showed that the packet was lost, so the next few can be short. Losses come in bursts, and on a long
	 * round trip that is what gets through one in time. */
	bool lossy = now < link->lossy_until;
	unsigned quick = quick_tries(link, now);
	if (quick > 0 && tries <= quick)
		return isl_max(isl_nearest_millis(isl_micros(timeout) / (lossy ? 4 : 2)), RESEND_FLOOR);
	const isl_ms most_doublings = 8;
	isl_ms longest = isl_max(timeout, stretched(link, RESEND_CEILING, now));
	return isl_min(timeout << isl_min(tries - quick, most_doublings), longest);
}

/* The promise came at some time since the last poll. Counting from the middle of that, the poll that should bring what was
 * promised is the one that asks for it, and few ask too early. */
void isl_await_promise(const isl_link *link, isl_promise *promise, isl_ms next)
{
	const isl_strain *strain = link->config.strain;
	isl_ms due_at = link->heard_at + next + RESEND_FLOOR + isl_nearest_millis((isl_us)2 * link->trip.spread);
	isl_ms in_socket = isl_min(strain->own_wait, next) / 2;
	*promise = (isl_promise){.nudge_at = due_at - in_socket + strain->air.patience, .due_at = (uint16_t)due_at};
}

void isl_settle_promise(const isl_link *link, isl_promise *promise, bool is_news)
{
	bool only_late = is_news && promise->nudges > 0 && promise->nudge_at && !isl_reading_skipped(link);
	isl_ms late = isl_since(link->heard_at - link->config.strain->own_wait, promise->due_at);
	if (only_late && late > 0)
		isl_note_late(&link->config.strain->air, late);
	*promise = (isl_promise){0};
}

void isl_mark_nudge(const isl_link *link, isl_promise *promise, isl_ms now)
{
	if (!promise->nudge_at || now < promise->nudge_at)
		return;
	bool is_last = ++promise->nudges == MAX_NUDGES || isl_congested(link, now);
	promise->nudge_at = is_last ? 0 : now + isl_resend_after(link, now, promise->nudges);
	promise->nudge_owed = true;
}

bool isl_take_nudge(isl_promise *promise)
{
	bool owed = promise->nudge_owed;
	promise->nudge_owed = false;
	return owed;
}
