#include "sockets.h"

enum { CHECK_PACE = 1000, DEAD_AFTER_ERRORS = 64 };

static void close_socket(isl_socket *handle)
{
	if (*handle != ISL_NO_SOCKET)
		isl_os_close(*handle);
	*handle = ISL_NO_SOCKET;
}

static bool try_port(isl_sockets *s, unsigned port)
{
	isl_address local = {s->wanted.ip, (uint16_t)port};
	s->room = isl_os_open(&local);
	if (s->room != ISL_NO_SOCKET)
		s->port = local.port;
	return s->room != ISL_NO_SOCKET;
}

static bool open_room_socket(isl_sockets *s)
{
	if (s->wanted.port)
		return try_port(s, s->wanted.port);
	if (s->port && try_port(s, s->port))
		return true;
	for (unsigned i = 0; i < ISL_PORTS; i++)
		if (try_port(s, ISL_FIRST_PORT + i))
			return true;
	return try_port(s, 0);
}

bool isl_sockets_open(isl_sockets *sockets, isl_address wanted)
{
	*sockets = (isl_sockets){.wanted = wanted, .room = ISL_NO_SOCKET, .discovery = ISL_NO_SOCKET};
	return open_room_socket(sockets);
}

void isl_sockets_close(isl_sockets *sockets)
{
	close_socket(&sockets->room);
	close_socket(&sockets->discovery);
}

bool isl_sockets_check(isl_sockets *sockets, isl_ms now, bool slept)
{
	if (now < sockets->next_check)
		return false;
	sockets->next_check = now + CHECK_PACE;
	/* A console's sockets can die in its sleep, and what waits in them is stale. */
	if (slept || sockets->errors >= DEAD_AFTER_ERRORS) {
		isl_sockets_close(sockets);
		sockets->errors = 0;
	}
	if (sockets->room == ISL_NO_SOCKET)
		open_room_socket(sockets);

	isl_interface network = isl_os_interface(sockets->wanted.ip);
	if (network.ip != sockets->network.ip || network.mask != sockets->network.mask)
		close_socket(&sockets->discovery);
	sockets->network = network;
	if (sockets->discovery != ISL_NO_SOCKET || !network.ip)
		return false;
	sockets->discovery = isl_os_open_shared(ISL_DNS_PORT, ISL_DNS_GROUP, network.ip);
	return sockets->discovery != ISL_NO_SOCKET;
}

void isl_sockets_send(const isl_sockets *sockets, isl_socket handle, isl_address to, isl_bytes datagram)
{
	bool escapes = isl_is_loopback(sockets->wanted.ip) && !isl_is_loopback(to.ip) && to.ip != ISL_DNS_GROUP;
	if (handle != ISL_NO_SOCKET && !escapes)
		isl_os_send(handle, to, datagram);
}

bool isl_sockets_receive(isl_sockets *sockets, isl_socket handle, uint8_t *buffer, isl_address *from, isl_bytes *datagram)
{
	if (handle == ISL_NO_SOCKET)
		return false;
	*from = (isl_address){0, 0};
	int size = isl_os_receive(handle, buffer, ISL_DNS_MAX_PACKET, from);
	*datagram = isl_span(buffer, size > 0 ? (size_t)size : 0);
	if (handle != sockets->room)
		return size >= 0;
	sockets->errors = size == ISL_SKIPPED ? sockets->errors + 1 : 0;
	return size != ISL_NOTHING && sockets->errors < DEAD_AFTER_ERRORS;
}
