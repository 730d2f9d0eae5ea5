/* These take the place of the library's own calls to the system, so it opens no socket and reads no clock. */
#include "_cgo_export.h"

#include <enet/enet.h>
#include <string.h>

enet_uint32 enet_time_get(void) { return enetMillis(); }

enet_uint32 enet_host_random_seed(void) { return 0; }

ENetSocket enet_socket_create(ENetSocketType type) { return 0; }

int enet_socket_bind(ENetSocket socket, const ENetAddress *address) { return 0; }

int enet_socket_get_address(ENetSocket socket, ENetAddress *address) { return -1; }

int enet_socket_set_option(ENetSocket socket, ENetSocketOption option, int value) { return 0; }

int enet_socket_wait(ENetSocket socket, enet_uint32 *condition, enet_uint32 timeout)
{
	*condition = ENET_SOCKET_WAIT_NONE;
	return 0;
}

void enet_socket_destroy(ENetSocket socket) {}

int enet_socket_send(ENetSocket socket, const ENetAddress *to, const ENetBuffer *buffers, size_t count)
{
	enet_uint8 datagram[ENET_PROTOCOL_MAXIMUM_MTU];
	int size = 0;
	for (const ENetBuffer *buffer = buffers; buffer < buffers + count; buffer++) {
		memcpy(datagram + size, buffer->data, buffer->dataLength);
		size += buffer->dataLength;
	}
	enetTransmit(to->host, datagram, size);
	return size;
}

int enet_socket_receive(ENetSocket socket, ENetAddress *from, ENetBuffer *buffers, size_t count)
{
	return enetRead(from, buffers->data, buffers->dataLength);
}
