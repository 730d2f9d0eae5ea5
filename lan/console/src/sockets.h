/* The peer's sockets, which follow the machine's interfaces and survive its sleep. */
#ifndef ISL_SOCKETS_H
#define ISL_SOCKETS_H

#include "dns.h"
#include "platform.h"

enum {
	ISL_MAX_INTERFACES = 16,                /* under the 20 on which Linux lets a socket join a group */
	ISL_MAX_SHARED = ISL_MAX_INTERFACES + 2 /* for the group, for 255.255.255.255, and for each subnet */
};

/* Bit i stands for place i of isl_sockets.interfaces. */
typedef uint32_t isl_interface_set;

/* Another machine that discovery has heard. */
typedef struct {
	uint32_t ip;
	uint32_t index; /* of the interface that it came by, or 0 if it came by several */
} isl_neighbour;

typedef struct {
	isl_address wanted; /* from the config; either part may be 0 */
	isl_socket room;
	uint16_t port;
	isl_ms next_check;
	unsigned errors; /* in a row */
	bool is_portless; /* another program keeps port 5353 to itself, so the one shared socket is on another */

	isl_interface interfaces[ISL_MAX_INTERFACES]; /* each keeps its place; an ip of 0 marks a free one */
	isl_socket shared[ISL_MAX_SHARED];            /* on port 5353; the first also sends */
	size_t shared_count;
	isl_neighbour neighbours[ISL_MAX_MEMBERS]; /* the last heard first */
	size_t neighbour_count;
} isl_sockets;

/* A datagram on port 5353. */
typedef struct {
	isl_address from;
	isl_bytes datagram;
	uint32_t index; /* of the interface that it came by, or 0 */
	size_t place;   /* of that interface, or ISL_MAX_INTERFACES if the source is on the link of none */
} isl_arrival;

/* sockets.c */
/* Those for discovery are opened by the first check. They may be missing, and are tried again each second. */
bool isl_sockets_open(isl_sockets *sockets, isl_address wanted);
void isl_sockets_close(isl_sockets *sockets);
/* Returns the interfaces on which discovery must start afresh. */
isl_interface_set isl_sockets_check(isl_sockets *sockets, isl_ms now, bool slept);
void isl_sockets_send(const isl_sockets *sockets, isl_address to, isl_bytes datagram);
/* False when nothing more is waiting. After an error the datagram is empty.
 * The buffer holds ISL_DNS_MAX_PACKET bytes, so a datagram that is too long for a room still looks it. */
bool isl_sockets_receive(isl_sockets *sockets, uint8_t *buffer, isl_address *from, isl_bytes *datagram);
/* From the first shared socket, by the interface in that place whatever the routes say. */
void isl_sockets_send_shared(const isl_sockets *sockets, size_t place, isl_address to, isl_bytes datagram);
/* From one of the shared_count sockets. False when nothing more is waiting there. */
bool isl_sockets_receive_shared(const isl_sockets *sockets, size_t socket, uint8_t *buffer, isl_arrival *arrival);

/* sockets_interfaces.c */
/* 0 if the interface has none. */
uint32_t isl_broadcast_address(const isl_interface *on);

/* sockets_neighbours.c */
/* Has the room's datagrams for its source leave by the interface that it came by. A VPN's route can claim the LAN's addresses,
 * and go on doing so when the tunnel is dead. */
void isl_sockets_note_neighbour(isl_sockets *sockets, const isl_arrival *arrival);

#endif
