/* The peer's two sockets, which follow the machine's address and survive its sleep. */
#ifndef ISL_SOCKETS_H
#define ISL_SOCKETS_H

#include "dns.h"
#include "platform.h"

typedef struct {
	isl_address wanted; /* from the config; either part may be 0 */
	isl_interface network;
	isl_socket room, discovery;
	uint16_t port;
	isl_ms next_check;
	unsigned errors; /* in a row */
} isl_sockets;

/* Discovery's socket may be missing, and is tried again each second. */
bool isl_sockets_open(isl_sockets *sockets, isl_address wanted);
void isl_sockets_close(isl_sockets *sockets);
/* Returns whether discovery has a new socket. */
bool isl_sockets_check(isl_sockets *sockets, isl_ms now, bool slept);
void isl_sockets_send(const isl_sockets *sockets, isl_socket handle, isl_address to, isl_bytes datagram);
/* False when nothing more is waiting. After an error the datagram is empty.
 * The buffer holds ISL_DNS_MAX_PACKET bytes, so a datagram that is too long for a room still looks it. */
bool isl_sockets_receive(isl_sockets *sockets, isl_socket handle, uint8_t *buffer, isl_address *from, isl_bytes *datagram);

#endif
