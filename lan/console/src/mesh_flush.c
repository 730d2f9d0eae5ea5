/* Serving the links: their timers, and the packets that they have due. */
#include "mesh_parts.h"

void isl_mesh_tick(isl_mesh *mesh)
{
	EACH_LINKED(peer, mesh) {
		isl_reason why = isl_reason_to_end(peer, mesh->now);
		if (why != ISL_NO_REASON) {
			isl_fail_link(mesh, peer, why);
		} else {
			isl_link_tick(&peer->link, mesh->now);
			isl_search_paths(mesh, peer);
		}
	}
}

static void send_due(isl_mesh *mesh, isl_peer *peer, int most_packets)
{
	uint8_t frames[ISL_MAX_DATAGRAM]; /* a HELLO on a detour needs the mesh's */
	isl_link *link = &peer->link;
	isl_link_set_budget(link, isl_budget_for(peer));
	for (int i = 0; i < most_packets; i++) {
		isl_packet packet = isl_link_poll(link, mesh->now, frames);
		if (packet.frames.size == 0)
			return;
		/* Until a packet comes, the other end may lack the HELLO that proves our address. */
		if (i == 0 && !isl_link_heard(link))
			isl_send_hello(mesh, peer->route.path, peer->id, link->config.local, link->config.remote);
		isl_send_packet(mesh, peer, packet);
	}
}

void isl_mesh_flush(isl_mesh *mesh)
{
	EACH_LINKED(peer, mesh)
		send_due(mesh, peer, PACKETS_PER_FLUSH);
}

void isl_mesh_resend_all(isl_mesh *mesh, isl_peer *peer)
{
	isl_link_resend_all(&peer->link);
	send_due(mesh, peer, ISL_WINDOW + 1); /* an ack and a state may take one */
}
