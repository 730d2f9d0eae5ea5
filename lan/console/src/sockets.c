/* Opening the sockets, again when that is needed, and what goes through them. */
#include "sockets_parts.h"

enum { CHECK_PACE = 1000, DEAD_AFTER_ERRORS = 64 };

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
	memset(sockets, 0, sizeof *sockets);
	sockets->wanted = wanted;
	return open_room_socket(sockets);
}

static void close_shared(isl_sockets *s)
{
	while (s->shared_count > 0)
		isl_os_close(s->shared[--s->shared_count]);
	s->is_portless = false;
}

void isl_sockets_close(isl_sockets *sockets)
{
	if (sockets->room != ISL_NO_SOCKET)
		isl_os_close(sockets->room);
	sockets->room = ISL_NO_SOCKET;
	close_shared(sockets);
}

/* Returns whether there is a new socket that hears only that address. */
static bool listen_to(isl_sockets *s, isl_address local)
{
	isl_socket handle = isl_os_open_shared(&local);
	if (handle == ISL_NO_SOCKET)
		return false;
	s->shared[s->shared_count++] = handle;
	return local.ip != 0;
}

static void listen_to_broadcasts(isl_sockets *s)
{
	listen_to(s, (isl_address){UINT32_MAX, ISL_DNS_PORT});
	for (size_t place = 0; place < ISL_MAX_INTERFACES; place++) {
		uint32_t address = isl_broadcast_address(&s->interfaces[place]);
		size_t first = 0;
		while (isl_broadcast_address(&s->interfaces[first]) != address)
			first++;
		if (address && first == place)
			listen_to(s, (isl_address){address, ISL_DNS_PORT});
	}
}

/* A question from another port is answered by unicast, which is enough to find a room. */
static void open_portless(isl_sockets *s)
{
	listen_to(s, ISL_NO_ADDRESS);
	s->is_portless = s->shared_count > 0;
}

static bool is_port_free(void)
{
	isl_address local = {ISL_DNS_GROUP, ISL_DNS_PORT};
	isl_socket handle = isl_os_open_shared(&local);
	if (handle != ISL_NO_SOCKET)
		isl_os_close(handle);
	return handle != ISL_NO_SOCKET;
}

static void open_shared(isl_sockets *s)
{
	bool in_use = false;
	bool broadcasts = false;
	for (size_t place = 0; place < ISL_MAX_INTERFACES; place++) {
		in_use = in_use || s->interfaces[place].ip;
		broadcasts = broadcasts || isl_broadcast_address(&s->interfaces[place]);
	}
	if (in_use && listen_to(s, (isl_address){ISL_DNS_GROUP, ISL_DNS_PORT}) && broadcasts)
		listen_to_broadcasts(s);
	for (size_t place = 0; place < ISL_MAX_INTERFACES && s->shared_count > 0; place++)
		if (s->interfaces[place].ip)
			isl_os_join(s->shared[0], ISL_DNS_GROUP, s->interfaces[place]);
	if (in_use && s->shared_count == 0)
		open_portless(s);
}

isl_interface_set isl_sockets_check(isl_sockets *sockets, isl_ms now, bool slept)
{
	if (now < sockets->next_check)
		return 0;
	sockets->next_check = now + CHECK_PACE;
	/* A console's sockets can die in its sleep, and what waits in them is stale. */
	if (slept || sockets->errors >= DEAD_AFTER_ERRORS) {
		isl_sockets_close(sockets);
		sockets->errors = 0;
	}
	if (sockets->room == ISL_NO_SOCKET)
		open_room_socket(sockets);
	if (sockets->is_portless && is_port_free())
		close_shared(sockets);

	bool was_deaf = sockets->shared_count == 0;
	isl_interface_set changed = isl_follow_interfaces(sockets);
	if (changed) {
		isl_review_neighbours(sockets);
		close_shared(sockets);
	}
	if (sockets->shared_count == 0)
		open_shared(sockets);
	return was_deaf && sockets->shared_count > 0 ? UINT32_MAX : changed;
}

static bool would_escape(const isl_sockets *s, isl_address to) { return isl_is_loopback(s->wanted.ip) && !isl_is_loopback(to.ip); }

void isl_sockets_send(const isl_sockets *sockets, isl_address to, isl_bytes datagram)
{
	isl_interface via = {.ip = sockets->wanted.ip, .index = isl_index_towards(sockets, to.ip)};
	if (sockets->room != ISL_NO_SOCKET && !would_escape(sockets, to))
		isl_os_send(sockets->room, to, datagram, via);
}

bool isl_sockets_receive(isl_sockets *sockets, uint8_t *buffer, isl_address *from, isl_bytes *datagram)
{
	if (sockets->room == ISL_NO_SOCKET)
		return false;
	*from = ISL_NO_ADDRESS;
	int size = isl_os_receive(sockets->room, buffer, ISL_DNS_MAX_PACKET, from, NULL);
	*datagram = isl_span(buffer, size > 0 ? (size_t)size : 0);
	sockets->errors = size == ISL_SKIPPED ? sockets->errors + 1 : 0;
	return size != ISL_NOTHING && sockets->errors < DEAD_AFTER_ERRORS;
}

void isl_sockets_send_shared(const isl_sockets *sockets, size_t place, isl_address to, isl_bytes datagram)
{
	isl_interface via = sockets->interfaces[place];
	if (!via.index)
		via.index = isl_index_towards(sockets, to.ip);
	if (sockets->shared_count > 0 && (to.ip == ISL_DNS_GROUP || !would_escape(sockets, to)))
		isl_os_send(sockets->shared[0], to, datagram, via);
}

bool isl_sockets_receive_shared(const isl_sockets *sockets, size_t socket, uint8_t *buffer, isl_arrival *arrival)
{
	*arrival = (isl_arrival){.index = 0};
	int size = isl_os_receive(sockets->shared[socket], buffer, ISL_DNS_MAX_PACKET, &arrival->from, &arrival->index);
	if (size < 0)
		return false;
	arrival->datagram = isl_span(buffer, (size_t)size);
	arrival->place = isl_place_of_arrival(sockets, arrival->from.ip, arrival->index);
	return true;
}
