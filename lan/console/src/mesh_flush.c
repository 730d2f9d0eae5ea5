/* Serving the links: their timers, and the packets that they have due. */
#include "mesh_parts.h"

static bool someone_is_crowded_out(const isl_mesh *mesh)
{
	EACH_LINKED(peer, mesh)
		if (peer->trusted && isl_link_waiting(&peer->link) && peer->link.heard_at < mesh->now)
			return true;
	return false;
}

/* An ack draws a window of segments, and a few of those fill a small socket until the next poll. A sender that keeps coming
 * after them would lose its link, so they get their acks in turns. Credit cannot do this, since it starts at 2 MiB. */
static void share_socket(isl_mesh *mesh)
{
	isl_ack_turns *turns = &mesh->turns;
	isl_ms gap = mesh->strain.own_wait;
	bool transfer = gap >= SLOW_POLL && turns->bytes >= TRANSFER_BYTES;
	bool needs_turns = mesh->now < turns->taken_until || turns->bytes >= CROWD_BYTES || someone_is_crowded_out(mesh);
	if (transfer && needs_turns)
		turns->taken_until = mesh->now + ACK_ROUND;
	turns->bytes = 0;

	bool taking_turns = gap >= SLOW_POLL && mesh->now < turns->taken_until;
	unsigned groups = taking_turns ? (unsigned)isl_max(isl_min(ACK_ROUND / gap, ACK_TURNS), 1) : 1;
	unsigned place = turns->turn++;
	EACH_LINKED(peer, mesh) {
		isl_link_hold_ack(&peer->link, place++ % groups != 0);
		if (taking_turns)
			isl_link_owe_ack(&peer->link); /* the socket may have dropped every request for one */
	}
}

static void set_hold(const isl_mesh *mesh, isl_peer *peer, bool posting) { isl_link_set_hold(&peer->link, posting ? isl_hold(mesh) : 0); }

static void tick_link(isl_mesh *mesh, isl_peer *peer)
{
	isl_exempt_if_unanswered(mesh, peer);
	bool posting = isl_posting(mesh, peer);
	set_hold(mesh, peer, posting);
	isl_link_tick(&peer->link, mesh->now);
	if (!posting) /* otherwise its own path is not in use */
		isl_search_paths(mesh, peer);
}

/* Bundles leave only here, so that a round has all that this poll has read. */
static void tick_carriage(isl_mesh *mesh)
{
	isl_review_carriage(mesh);
	if (mesh->carriage.role == ISL_CARRIED)
		isl_watch_carrier(mesh);
	if (isl_carries(mesh) && !mesh->outage.holding)
		isl_send_due_slices(mesh);
}

void isl_mesh_tick(isl_mesh *mesh)
{
	share_socket(mesh);
	isl_measure_strain(mesh);
	isl_watch_for_outage(mesh);
	EACH_LINKED(peer, mesh) {
		isl_reason why = isl_reason_to_end(mesh, peer);
		if (why != ISL_NO_REASON)
			isl_fail_link(mesh, peer, why);
		else if (!mesh->outage.holding)
			tick_link(mesh, peer);
	}
	tick_carriage(mesh);
	mesh->ticked_at = mesh->now;
}

/* Sends the link's packets, the small ones through the carrier if there is one. */
static void send_due(isl_mesh *mesh, isl_peer *peer, int most_packets)
{
	uint8_t frames[ISL_MAX_DATAGRAM]; /* a HELLO on a detour needs the mesh's */
	isl_link *link = &peer->link;
	isl_link_set_budget(link, isl_budget_for(mesh, peer));
	bool posting = isl_posting(mesh, peer) && !peer->asked_direct;
	set_hold(mesh, peer, posting);
	peer->asked_direct = false;
	bool has_values = isl_link_has_latest(link);
	for (int i = 0; i < most_packets; i++) {
		if (posting)
			isl_make_room_to_post(mesh);
		isl_packet packet = isl_link_poll(link, mesh->now, frames);
		if (packet.frames.size == 0)
			break;
		/* Until a packet comes, the other end may lack the HELLO that proves our address. */
		if (i == 0 && !isl_link_heard(link))
			isl_introduce(mesh, peer);
		if (posting && packet.frames.size <= MAX_POSTED)
			isl_post(mesh, peer, packet, packet.has_segments || has_values);
		else
			isl_send_packet(mesh, peer, packet);
	}
	set_hold(mesh, peer, isl_posting(mesh, peer));
}

void isl_mesh_flush(isl_mesh *mesh)
{
	if (mesh->outage.holding)
		return;
	EACH_LINKED(peer, mesh)
		send_due(mesh, peer, PACKETS_PER_FLUSH);
	if (mesh->carriage.role == ISL_CARRIED)
		isl_send_due_posts(mesh);
}

void isl_mesh_resend_all(isl_mesh *mesh, isl_peer *peer)
{
	isl_link_resend_all(&peer->link);
	send_due(mesh, peer, ISL_WINDOW + 1); /* an ack and a state may take one */
}
