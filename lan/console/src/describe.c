#include "isle_lan.h"

const char *isle_lan_describe(isle_lan_result result)
{
	switch (result) {
	case ISLE_LAN_OK:
		return "no error";
	case ISLE_LAN_BAD_CAPACITY:
		return "the capacity must be 2 to 64";
	case ISLE_LAN_BAD_ADDRESS:
		return "an address must be IPv4, such as 192.168.1.7; a peer's may end in :19970";
	case ISLE_LAN_BAD_ROOM_NAME:
		return "a room name must be 1 to 48 bytes of printable UTF-8";
	case ISLE_LAN_BAD_MESSAGE:
		return "the message is too short, an invalid STATE, or of a type that only the transport makes";
	case ISLE_LAN_NO_MEMORY:
		return "not enough memory: give it isle_lan_memory_size bytes, or lower the capacity";
	case ISLE_LAN_NO_SOCKET:
		return "cannot open a UDP socket: start the system's network library first, and check the address and port";
	case ISLE_LAN_TOO_MANY_PEERS:
		return "at most 8 peers can be named; one that is in the room is enough";
	case ISLE_LAN_NOT_JOINED:
		return "not in a room: join one, and poll until the id is assigned";
	case ISLE_LAN_BUSY:
		return "earlier messages still fill the buffers: poll, and send it again";
	case ISLE_LAN_TOO_LARGE:
		return "the message is over 8 KiB, or over a member's limit";
	case ISLE_LAN_ROOM_FULL:
		return "the room is full: wait for a seat, or pick another room name";
	case ISLE_LAN_ROOM_TOO_LARGE:
		return "the room's limit is over this machine's capacity: found it with a lower limit, or pick another room name";
	case ISLE_LAN_OTHER_VERSION:
		return "the room uses another version of isle-lan: install the same one everywhere";
	case ISLE_LAN_OTHER_GAME:
		return "the room belongs to another game: pick another room name";
	case ISLE_LAN_UNREACHABLE:
		return "the room is advertised but does not answer: let UDP ports 19970 to 19979 through its firewall";
	case ISLE_LAN_OVERFLOW:
		return "too many messages were waiting for the game, so it is joining again";
	case ISLE_LAN_UNFINISHED:
		return "a member did not confirm the leave, and may lack the last messages";
	}
	return "unknown error";
}
