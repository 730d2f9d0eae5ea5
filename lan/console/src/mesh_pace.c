/* When a carrier sends its next slice of bundles. Each slice is paid for with the time that the slowest radio would need for it,
 * or less if its ack comes sooner. A carrier that is polled once a frame spends the time since its last poll in one go. */
#include "mesh_parts.h"

/* The time that one of a round's slices takes at least. */
static isl_us quickest_slice(const isl_mesh *mesh) { return isl_micros(QUICKEST_ROUND) / isl_slices(&mesh->carriage); }

bool isl_is_over_air(const isl_mesh *mesh, const isl_peer *peer)
{
	bool on_cable = mesh->config.wired && peer->hello.wired;
	return !isl_is_direct(peer->route.path) || (!on_cable && !isl_is_loopback(peer->route.path.address.ip));
}

/* An ack that did not cross the radio says nothing about it, unless there is none. */
static bool shows_the_air(const isl_mesh *mesh, const isl_peer *answerer)
{
	EACH_LINKED(peer, mesh)
		if (isl_takes_bundles(peer) && isl_is_over_air(mesh, peer))
			return isl_is_over_air(mesh, answerer);
	return true;
}

/* The least round trip has one datagram and the ack. */
static void time_datagrams(isl_mesh *mesh)
{
	isl_pacer *p = &mesh->pacer;
	if (p->datagrams <= 2 || p->sent_at < isl_micros(mesh->strain.air.outage_end))
		return;
	isl_us each = (isl_micros(mesh->now - mesh->strain.air.least) - p->sent_at) / (p->datagrams - 1);
	isl_us before = p->datagram_time ? p->datagram_time : each;
	p->datagram_time = isl_max(before + (each - before) / 16, 1);
}

static void note_answer(isl_mesh *mesh, const isl_peer *from)
{
	isl_pacer *p = &mesh->pacer;
	isl_us now = isl_micros(mesh->now);
	/* Where rounds are short, a pause leaves air to others and costs little age. */
	p->pause_owed += isl_min((now - p->sent_at) / 2, isl_micros(ROUND_PAUSE) / isl_slices(&mesh->carriage));
	isl_us pause = p->pause_owed - p->pause_owed % isl_micros(1);
	p->pause_owed -= pause;
	p->next_at = isl_min(p->next_at, isl_max(now + pause, p->sent_at + quickest_slice(mesh)));
	p->answerer = 0;
	if (mesh->strain.prompt && !from->link.config.remote_polled && shows_the_air(mesh, from))
		time_datagrams(mesh);
}

void isl_begin_slices(isl_mesh *mesh)
{
	isl_pacer *p = &mesh->pacer;
	const isl_peer *answerer = isl_find_linked(mesh, p->answerer);
	if (answerer && isl_link_answered_since(&answerer->link, p->packet))
		note_answer(mesh, answerer);
	isl_ms burst = mesh->strain.prompt ? 0 : isl_min(mesh->strain.own_wait, LONGEST_BURST);
	p->next_at = isl_max(p->next_at, isl_micros(mesh->now - burst));
}

/* The poll that is nearest serves it. Always waiting for the next would make every round longer. */
bool isl_slice_is_due(const isl_mesh *mesh) { return isl_micros(mesh->now) + isl_micros(1) / 2 >= mesh->pacer.next_at; }

void isl_note_slice(isl_mesh *mesh, isl_slice slice, const isl_peer *last)
{
	isl_pacer *p = &mesh->pacer;
	isl_us now = isl_micros(mesh->now);
	int slices = isl_slices(&mesh->carriage);
	if (p->sent_at >= isl_micros(mesh->strain.air.outage_end))
		p->interval += (isl_min(now - p->sent_at, isl_micros(SLOWEST_ROUND) / slices) - p->interval) / 8;
	p->sent_at = now;
	p->datagrams = slice.datagrams;
	p->answerer = slice.timed ? last->id : 0;
	p->packet = slice.timed ? isl_link_next_number(&last->link) - 1 : 0;

	/* The ack may be lost, or wait for a frame to be drawn, or behind someone's download.
	 * Giving way to that would only starve the game, unless the queue is long. */
	isl_us slow_time = slice.datagrams * SLOW_DATAGRAM_MICROS + slice.bytes * SLOW_BYTE_NANOS / 1000;
	bool prompt = slice.timed && !last->link.config.remote_polled;
	isl_us longest = prompt ? 2 * slow_time : slow_time * 3 / 2;
	isl_ms queue = isl_air_queue(&mesh->strain.air);
	if (queue >= JAMMED_QUEUE)
		longest += isl_micros(queue);
	p->next_at += isl_max(longest, quickest_slice(mesh));
	mesh->carriage.pace = isl_max(p->interval * slices / isl_micros(1), QUICKEST_ROUND);
}
