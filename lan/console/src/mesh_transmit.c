/* The one way out for datagrams. */
#include "mesh_parts.h"

/* Where every packet of every link gets its header. on_packet in mesh_receive.c undoes it. */
static isl_bytes make_packet(isl_mesh *mesh, isl_header header, isl_bytes frames)
{
	isl_writer w = isl_write(mesh->datagram, sizeof mesh->datagram);
	isl_put_packet(&w, header, frames);
	return isl_written(&w);
}

static isl_header header_for(const isl_peer *peer, isl_packet packet) { return (isl_header){isl_token(peer->link.config.remote), packet.number}; }

/* Puts a datagram inside a packet to the next member on a detour. That member must be reached directly, so a detour never
 * takes a detour. Gives no bytes if it cannot be done. */
static isl_bytes wrap(isl_mesh *mesh, isl_peer *next, uint8_t type, isl_id about, isl_bytes datagram)
{
	if (!isl_can_relay(next))
		return ISL_NO_BYTES;
	isl_packet packet = isl_link_detour(&next->link, mesh->frames, type, about, datagram);
	return packet.frames.size > 0 ? make_packet(mesh, header_for(next, packet), packet.frames) : ISL_NO_BYTES;
}

/* The one function through which every datagram leaves. */
void isl_transmit(isl_mesh *mesh, isl_path to, isl_bytes datagram)
{
	if (!isl_is_direct(to)) {
		isl_peer *relay = isl_find_peer(mesh, to.via);
		datagram = wrap(mesh, relay, ISL_FRAME_FORWARD, to.beyond, datagram);
		if (datagram.size == 0)
			return;
		to = relay->route.path;
	}
	mesh->config.send(mesh->config.user, to.address, datagram);
}

void isl_forward(isl_mesh *mesh, isl_id origin, isl_id next, isl_bytes datagram)
{
	isl_peer *peer = isl_find_peer(mesh, next);
	isl_bytes wrapped = wrap(mesh, peer, ISL_FRAME_FORWARDED, origin, datagram);
	if (wrapped.size > 0)
		isl_transmit(mesh, peer->route.path, wrapped);
}

void isl_send_packet(isl_mesh *mesh, const isl_peer *peer, isl_packet packet)
{
	isl_transmit(mesh, peer->route.path, make_packet(mesh, header_for(peer, packet), packet.frames));
}

void isl_repeat_close(isl_mesh *mesh, isl_path to, isl_ended_link *ended)
{
	isl_builder b = isl_begin_frames(mesh->frames, sizeof mesh->frames);
	isl_put_frame(&b, &(isl_frame){.type = ISL_FRAME_CLOSE, .number = ended->reason});
	isl_transmit(mesh, to, make_packet(mesh, ended->reply, isl_end_frames(&b)));
	ended->reply.number++;
}

void isl_send_signal(isl_mesh *mesh, isl_path to, isl_signal signal)
{
	isl_writer w = isl_write(mesh->datagram, ISL_PADDED_SIGNAL);
	signal.version = ISL_VERSION;
	signal.from = mesh->config.id;
	signal.room = mesh->config.room;
	isl_put_signal(&w, &signal);
	isl_transmit(mesh, to, isl_written(&w));
}

void isl_send_hello(isl_mesh *mesh, isl_path to, isl_id id, isl_key key, isl_key echo)
{
	isl_signal hello = {.kind = ISL_HELLO, .key = key, .echo = echo, .to = id, .window = ISL_WINDOW};
	hello.max_message = mesh->config.max_message;
	hello.channels = mesh->config.channels;
	isl_send_signal(mesh, to, hello);
}
