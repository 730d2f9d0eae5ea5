/* The one way out for datagrams. */
#include "mesh_parts.h"

/* Where every packet of every link gets its header, and its seal. on_packet in mesh_receive.c undoes it. */
static isl_bytes make_packet(isl_mesh *mesh, isl_keys *keys, isl_header header, isl_bytes frames)
{
	isl_writer w = isl_write(mesh->datagram, sizeof mesh->datagram);
	if (keys)
		isl_seal_packet(keys, &w, header, frames);
	else
		isl_put_packet(&w, header, frames);
	return isl_written(&w);
}

isl_bytes isl_make_datagram(isl_mesh *mesh, const isl_peer *peer, isl_packet packet)
{
	return make_packet(mesh, isl_keys_of(mesh, peer), (isl_header){isl_token(peer->link.config.remote), packet.number}, packet.frames);
}

/* The one function through which every datagram leaves. */
static void emit(const isl_mesh *mesh, isl_address to, isl_bytes datagram) { mesh->config.send(mesh->config.user, to, datagram); }

/* Gives the datagram for the peer's path. Any copy for the direct path leaves here, since wrapping overwrites it. */
static isl_bytes launch_packet(isl_mesh *mesh, const isl_peer *peer, isl_packet packet)
{
	isl_bytes datagram = isl_make_datagram(mesh, peer, packet);
	if (isl_also_direct(mesh, peer, packet.frames.size))
		emit(mesh, isl_peer_address(peer), datagram);
	return datagram;
}

/* Puts a datagram inside a packet to the next member on a detour. Gives no bytes if it is too long for that. */
static isl_bytes wrap(isl_mesh *mesh, isl_peer *next, uint8_t type, isl_id about, isl_bytes datagram)
{
	if (datagram.size > ISL_MAX_OWN_DATAGRAM)
		return ISL_NO_BYTES;
	isl_packet packet = isl_link_detour(&next->link, mesh->frames, type, about, datagram);
	return packet.frames.size > 0 ? launch_packet(mesh, next, packet) : ISL_NO_BYTES;
}

/* It wraps twice at most: only the hub leads on from a detour, and only if its own relay is reached directly. */
void isl_transmit(isl_mesh *mesh, isl_path to, isl_bytes datagram)
{
	while (datagram.size > 0 && !isl_is_direct(to)) {
		isl_peer *relay = isl_find_peer(mesh, to.via);
		if (!isl_leads_on(mesh, relay))
			return;
		datagram = wrap(mesh, relay, ISL_FRAME_FORWARD, to.beyond, datagram);
		to = relay->route.path;
	}
	if (datagram.size > 0)
		emit(mesh, to.address, datagram);
}

void isl_forward(isl_mesh *mesh, isl_id origin, isl_peer *target, isl_bytes datagram)
{
	isl_transmit(mesh, target->route.path, wrap(mesh, target, ISL_FRAME_FORWARDED, origin, datagram));
}

/* One without frames has not used up its number, so it must not be sealed. */
void isl_send_packet(isl_mesh *mesh, const isl_peer *peer, isl_packet packet)
{
	if (packet.frames.size > 0)
		isl_transmit(mesh, peer->route.path, launch_packet(mesh, peer, packet));
}

void isl_mesh_send_times(isl_mesh *mesh, isl_peer *peer, uint8_t type, isl_times times)
{
	uint8_t data[ISL_TIMES_SIZE];
	isl_builder b = isl_begin_frames(mesh->frames, sizeof mesh->frames);
	isl_put_frame(&b, &(isl_frame){.type = type, .data = isl_make_times(data, times)});
	isl_send_packet(mesh, peer, isl_link_finish(&peer->link, mesh->now, &b, false));
}

void isl_repeat_close(isl_mesh *mesh, isl_path to, isl_ended_link *ended)
{
	isl_builder b = isl_begin_frames(mesh->frames, sizeof mesh->frames);
	isl_put_frame(&b, &(isl_frame){.type = ISL_FRAME_CLOSE, .number = ended->reason, .final = ended->final});
	isl_transmit(mesh, to, make_packet(mesh, isl_ended_keys(mesh, ended), ended->reply, isl_end_frames(&b)));
	ended->reply.number++;
}

static void sign(const isl_mesh *mesh, isl_signal *signal)
{
	signal->version = ISL_VERSION;
	signal->from = mesh->config.id;
	signal->wired = mesh->config.wired;
	signal->room = mesh->config.room;
}

void isl_send_signal(isl_mesh *mesh, isl_path to, isl_signal signal)
{
	isl_writer w = isl_write(mesh->datagram, ISL_PADDED_SIGNAL);
	sign(mesh, &signal);
	isl_put_signal(&w, &signal);
	isl_transmit(mesh, to, isl_written(&w));
}

isl_signal isl_make_hello(const isl_mesh *mesh, isl_id id, isl_key key, isl_key echo)
{
	isl_signal hello = {.kind = ISL_HELLO, .key = key, .echo = echo, .to = id, .window = ISL_WINDOW, .lanes = ISL_LANES, .far_detours = true, .bundles = true};
	hello.fingerprint = isl_public_fingerprint(mesh);
	hello.skills = ISL_KEEPS_FACTS;
	if (mesh->values)
		hello.skills |= ISL_TAKES_LATEST;
	hello.nudges = mesh->strain.prompt;
	hello.polled_nudges = !mesh->strain.prompt;
	hello.max_message = mesh->config.max_message;
	hello.channels = mesh->config.channels;
	sign(mesh, &hello);
	return hello;
}

void isl_send_hello(isl_mesh *mesh, isl_path to, isl_id id, isl_key key, isl_key echo) { isl_send_signal(mesh, to, isl_make_hello(mesh, id, key, echo)); }

void isl_send_sealed_hello(isl_mesh *mesh, isl_path to, const isl_sealed_hello *hello)
{
	isl_writer w = isl_write(mesh->datagram, sizeof mesh->datagram);
	isl_put_sealed_hello(&w, hello);
	isl_transmit(mesh, to, isl_written(&w));
}

void isl_introduce(isl_mesh *mesh, const isl_peer *peer)
{
	if (isl_is_private(mesh))
		isl_send_sealed_hello(mesh, peer->route.path, &isl_seal_of(mesh, peer)->last_word);
	else
		isl_send_hello(mesh, peer->route.path, peer->id, peer->link.config.local, peer->link.config.remote);
}

void isl_send_challenge(isl_mesh *mesh, const isl_peer *peer, isl_path to, uint8_t kind, uint32_t nonce)
{
	isl_signal signal = {.version = ISL_VERSION, .kind = kind, .key = peer->link.config.remote, .nonce = nonce};
	isl_writer w = isl_write(mesh->datagram, sizeof mesh->datagram);
	if (isl_is_private(mesh))
		isl_seal_signal(isl_keys_of(mesh, peer), &w, &signal);
	else
		isl_put_signal(&w, &signal);
	isl_transmit(mesh, to, isl_written(&w));
}
