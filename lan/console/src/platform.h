/* Every call to the system. To port the peer, write these in one file and link it in place of the others. */
#ifndef ISL_PLATFORM_H
#define ISL_PLATFORM_H

#include "protocol.h"

typedef intptr_t isl_socket;

enum { ISL_NO_SOCKET = -1 };

/* In place of a size from isl_os_receive. */
enum { ISL_NOTHING = -1, ISL_SKIPPED = -2 };

/* One address of this machine. A console fills in only the first two. */
typedef struct {
	uint32_t ip, mask; /* the mask is 0 if it is not known */
	uint32_t index;    /* the system's number for the interface; likewise */
	bool is_tunnel;    /* it cannot broadcast */
} isl_interface;

static inline bool isl_is_multicast(uint32_t ip) { return ip >> 28 == 0xE; }

/* Milliseconds from any start. */
int64_t isl_os_now(void);
uint64_t isl_os_random(void);
/* Up to 64 bytes from the secure random source, or false. Only a build with sealing needs it (platform_random.c). */
bool isl_os_secret(uint8_t *bytes, size_t size);
/* Lists those that are up and can multicast or broadcast, and loopback, and returns how many. It must not allocate. */
size_t isl_os_interfaces(isl_interface *list, size_t capacity);

/* A UDP socket that never blocks. Sets the port if it was 0. */
isl_socket isl_os_open(isl_address *local);
/* A socket that may broadcast, on a port that is shared where the system can. It is to hear what is sent to `local`, a group
 * or a broadcast address. Sets the ip to 0 if it has bound every address, and so needs no second one.
 * With no address at all it is on any port, and hears only replies. */
isl_socket isl_os_open_shared(isl_address *local);
void isl_os_join(isl_socket handle, uint32_t group, isl_interface on);
void isl_os_close(isl_socket handle);
/* A failure is the same as loss. Where there are several interfaces, multicast leaves by the one with the ip of `via`,
 * and anything else by the one with its index, or with 0 as the routes say. */
void isl_os_send(isl_socket handle, isl_address to, isl_bytes datagram, isl_interface via);
/* A datagram's size, which may be cut to `capacity`; or ISL_NOTHING; or ISL_SKIPPED after any error.
 * `index` is NULL but for a shared socket. It is set to the interface that the datagram came by, if the system says. */
int isl_os_receive(isl_socket handle, uint8_t *buffer, size_t capacity, isl_address *from, uint32_t *index);

#endif
