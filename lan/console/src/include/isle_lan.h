/* isle-lan for machines that Go cannot reach: a member of a room, in C99, that takes and gives
 * LEGO Island's multiplayer messages. See docs/console.md.
 *
 * No call blocks, starts a thread or allocates after isle_lan_open. Use a peer from one thread at a time. */
#ifndef ISLE_LAN_H
#define ISLE_LAN_H

#include <stddef.h>
#include <stdint.h>

/* Rises with each release that adds to this header; nothing is ever taken away or changed.
 * The first release lacks the macro, so `#if ISLE_LAN_API_VERSION >= n` takes it for 0. */
#define ISLE_LAN_API_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

typedef struct isle_lan isle_lan;

typedef enum {
	ISLE_LAN_OK,
	/* Why a call did nothing. */
	ISLE_LAN_BAD_CAPACITY,
	ISLE_LAN_BAD_ADDRESS,
	ISLE_LAN_BAD_ROOM_NAME,
	ISLE_LAN_BAD_MESSAGE,
	ISLE_LAN_NO_MEMORY,
	ISLE_LAN_NO_SOCKET,
	ISLE_LAN_TOO_MANY_PEERS,
	ISLE_LAN_NOT_JOINED,
	ISLE_LAN_BUSY,
	ISLE_LAN_TOO_LARGE, /* over 8 KiB; or over one member's limit, and sent to the others */
	/* Why there is no seat. */
	ISLE_LAN_ROOM_FULL,
	ISLE_LAN_ROOM_TOO_LARGE,
	ISLE_LAN_OTHER_VERSION,
	ISLE_LAN_OTHER_GAME,
	ISLE_LAN_UNREACHABLE,
	ISLE_LAN_OVERFLOW,
	/* A member did not confirm the leave, and may lack the last messages. */
	ISLE_LAN_UNFINISHED,
	/* A warning: the room has a second host, which cannot be reached. */
	ISLE_LAN_SPLIT,
	/* Why a password was not taken. */
	ISLE_LAN_BAD_PASSWORD,
	ISLE_LAN_PASSWORD_CHARACTER, /* one that only the Go library can bring to the form that members compare */
	ISLE_LAN_NO_SEALING,         /* this build is without ISLE_LAN_SEALING */
	ISLE_LAN_NO_RANDOM,
	/* Why the door, or a room's value, stays as it is. */
	ISLE_LAN_NOT_HOST,
	ISLE_LAN_NO_MEMBER,
	/* More reasons why there is no seat. */
	ISLE_LAN_PASSWORD_NEEDED,
	ISLE_LAN_WRONG_PASSWORD,
	ISLE_LAN_OPEN_ROOM, /* this member has a password, and the room has none */
	ISLE_LAN_TOO_MANY_GUESSES,
	ISLE_LAN_LOCKED,
	ISLE_LAN_REMOVED,
	/* More warnings. */
	ISLE_LAN_UNGUARDED, /* the room is locked, but its host is of the first release */
	ISLE_LAN_KEPT_APART, /* a room of this name has another password, or only one of the two has any */
	/* Why a call for other games did nothing. */
	ISLE_LAN_BAD_CHANNEL,
	ISLE_LAN_BAD_KEY_LIMITS,
	ISLE_LAN_BAD_ROOM_VALUE,
	ISLE_LAN_NO_KEYS,
	ISLE_LAN_TOO_MANY_KEYS,
	ISLE_LAN_VALUE_TOO_LARGE,
	ISLE_LAN_NOT_TAKEN, /* that member has not that channel, or takes no keyed values */
	/* A warning: a member sends more keys, or larger values, than isle_lan_open_keyed was told. */
	ISLE_LAN_VALUES_DROPPED
} isle_lan_result;

typedef enum {
	ISLE_LAN_OUT,     /* not asked to join, refused, or done leaving */
	ISLE_LAN_JOINING,
	ISLE_LAN_SEATED,
	ISLE_LAN_ALONE,   /* it lost its seat: the game plays alone, and the peer joins again by itself unless it was removed */
	ISLE_LAN_LEAVING  /* for at most 900 ms */
} isle_lan_status;

/* Start from all zeros, which works. */
typedef struct {
	/* The largest room that it can join, and the limit of one that it founds: 2 to 64, or 0 for 16. */
	unsigned capacity;
	/* isle_lan_memory_size bytes, of any alignment, until isle_lan_close. NULL for one malloc. */
	void *memory;
	size_t memory_size;
	/* The local IPv4 address to use, or NULL to follow all of the machine's. "127.0.0.1" keeps all traffic on the machine. */
	const char *address;
	/* The UDP port, or 0 for the first free of 19970 to 19979, then any. */
	uint16_t port;
} isle_lan_config;

/* Is given one of the game's messages, which is aligned to 4 bytes and valid during the call.
 * It may call anything here but isle_lan_poll and isle_lan_close. */
typedef void (*isle_lan_receiver)(void *user, const uint8_t *message, size_t size);

/* All the memory that a peer needs, apart from stack and socket buffers. 0 for a bad capacity. */
size_t isle_lan_memory_size(unsigned capacity);

/* Opens the sockets. `config` may be NULL. On an error *lan is NULL. */
isle_lan_result isle_lan_open(isle_lan **lan, const isle_lan_config *config);

/* Adds a place to look for rooms, as a.b.c.d or a.b.c.d:port; at most 8. */
isle_lan_result isle_lan_add_peer(isle_lan *lan, const char *address);

/* Says whether this machine is on a cable, which makes it the better carrier when Wi-Fi is full. Call it before joining. */
void isle_lan_set_wired(isle_lan *lan, int wired);

/* Starts to join a room, or to found it; NULL is "isle". A seated peer leaves first, and plays alone meanwhile. */
isle_lan_result isle_lan_join(isle_lan *lan, const char *room);

/* Likewise for a private room: only members with the same password meet, and all between them is sealed. It is 1 to 100 bytes of
 * UTF-8. Case counts; outer spaces, a line end and the way that an accent was typed do not. After an error nothing has changed.
 * The peer keeps a copy until isle_lan_leave, isle_lan_close or the next join, and then wipes it. */
isle_lan_result isle_lan_join_private(isle_lan *lan, const char *room, const char *password);

/* Shuts the door to all but those who have a seat now, or opens it. Only the host may. The next poll tells the others. */
isle_lan_result isle_lan_set_locked(isle_lan *lan, int locked);

/* Puts another member out of the room. Only the host may. Only a lock keeps that member from joining anew. */
isle_lan_result isle_lan_remove(isle_lan *lan, uint32_t member);

/* Does all the work, and returns how many messages it gave to `receiver`. Call it once a frame.
 * After 5 s without a call the others see this member leave, and it comes back by itself. */
size_t isle_lan_poll(isle_lan *lan, isle_lan_receiver receiver, void *user);

/* Sends one of the game's messages to the target in its header. After ISLE_LAN_BUSY it has gone to
 * nobody: send it again after a poll, or call isle_lan_give_up. The STATE of a player who stands still is thinned out. */
isle_lan_result isle_lan_send(isle_lan *lan, const uint8_t *message, size_t size);

/* For a game that cannot wait after ISLE_LAN_BUSY. It ends the link to each member that cannot take the message, so the two
 * see each other leave and come back, and sends it to the rest. If it is for all and none can take it, this member joins again. */
void isle_lan_give_up(isle_lan *lan, const uint8_t *message, size_t size);

/* Sends what is pending, and LEAVE. Further polls resend what is lost, and give no more messages. */
void isle_lan_leave(isle_lan *lan);

/* Frees the peer; NULL is allowed. A leave that is not done is sent three times, and not waited for. */
void isle_lan_close(isle_lan *lan);

isle_lan_status isle_lan_get_status(const isle_lan *lan);

/* Why the status is ISLE_LAN_OUT or ISLE_LAN_ALONE, or ISLE_LAN_OK if that was asked for and went well. */
isle_lan_result isle_lan_get_error(const isle_lan *lan);

/* What is wrong with the room although this member plays in it, for as long as that lasts; or ISLE_LAN_OK. */
isle_lan_result isle_lan_get_warning(const isle_lan *lan);

/* The id of the member that carries everyone's states while the air is full, which may be this one; or 0. */
uint32_t isle_lan_get_carrier(const isle_lan *lan);

int isle_lan_is_locked(const isle_lan *lan);

/* How many datagrams for this stay's sealed links were ignored, as changed, forged or repeated. */
uint32_t isle_lan_get_ignored(const isle_lan *lan);

/* A sentence for the player, which says what to do. */
const char *isle_lan_describe(isle_lan_result result);

/* The sentence for isle_lan_get_error with the details, such as the other game's fingerprint. It is printable ASCII,
 * and valid until the next call that changes the peer. */
const char *isle_lan_describe_error(const isle_lan *lan);

/* Promises to poll at least every 2 ms, as a thread of its own can. The peer then asks for values that are overdue,
 * as it does for states, and ranks and paces as a carrier like a Go member.
 * Not for a game that polls once a frame, since others then expect answers at once. Call it before joining. */
void isle_lan_set_prompt(isle_lan *lan, int prompt);

/* What follows is for other games, and needs none of LEGO Island's messages. They poll with isle_lan_poll(lan, NULL, NULL). */

#define ISLE_LAN_TO_ALL 0U /* every other member */
#define ISLE_LAN_TO_HOST 0xFFFFFFFFU

typedef enum {
	ISLE_LAN_EVENT_SEATED,       /* `member` is this one's id. It has no keys yet. HOST follows, and ARRIVED for each other member */
	ISLE_LAN_EVENT_UNSEATED,     /* it has lost its seat, after LEFT for each other member, and joins again by itself */
	ISLE_LAN_EVENT_ARRIVED,
	ISLE_LAN_EVENT_LEFT,         /* the member's keys go with it, with no event for each */
	ISLE_LAN_EVENT_HOST,         /* the member, which may be this one, is host from now on */
	ISLE_LAN_EVENT_MESSAGE,
	ISLE_LAN_EVENT_LATEST,       /* the newest value of one of the member's keys */
	ISLE_LAN_EVENT_LATEST_ENDED,
	ISLE_LAN_EVENT_ROOM_VALUES   /* they have changed */
} isle_lan_event_kind;

/* Later releases may add kinds, and fields at the end. */
typedef struct {
	isle_lan_event_kind kind;
	uint32_t member;
	const uint8_t *data; /* MESSAGE, LATEST: aligned to 4 bytes, and valid during the call */
	size_t size;
	int64_t written; /* LATEST, LATEST_ENDED: when, in microseconds on the member's own clock */
	uint16_t key;    /* likewise */
	uint8_t channel; /* MESSAGE */
	uint8_t cleanly; /* LEFT: it said so itself, and all that it sent this member has come */
} isle_lan_event;

/* Is called by isle_lan_poll. It may call anything here but isle_lan_poll and isle_lan_close. */
typedef void (*isle_lan_listener)(void *user, const isle_lan_event *event);

/* One of the room's values, as two C strings. */
typedef struct {
	char key[17], value[65];
} isle_lan_room_value;

/* As isle_lan_memory_size and isle_lan_open, with keyed values: each member has up to `keys` at once (1 to 256), of up to
 * `value_size` bytes (1 to 1,024). The size is 0 for bad limits. */
size_t isle_lan_keyed_memory_size(unsigned capacity, unsigned keys, size_t value_size);
isle_lan_result isle_lan_open_keyed(isle_lan **lan, const isle_lan_config *config, unsigned keys, size_t value_size);

void isle_lan_set_listener(isle_lan *lan, isle_lan_listener listener, void *user);

/* Names the game and its version, such as "karts 2". Only members with the same text play together. Call it before joining. */
void isle_lan_set_fingerprint(isle_lan *lan, const char *text);

/* Adds a channel, 0 to 239, to send and receive messages on. A peer that has any gets none of LEGO Island's. Call it before joining. */
isle_lan_result isle_lan_add_channel(isle_lan *lan, unsigned channel);

/* Sends up to 8 KiB at once to ISLE_LAN_TO_ALL, ISLE_LAN_TO_HOST or a member's id; the last two may be this member. It arrives once
 * and in order, or its receiver sees this member leave. After ISLE_LAN_BUSY it has gone to nobody: send it again after a poll. */
isle_lan_result isle_lan_send_message(isle_lan *lan, uint32_t to, unsigned channel, const void *data, size_t size);

/* Replaces a key's value, for the same kinds of recipient. Some values may be skipped, but the last always arrives, and the last
 * for all also goes to whoever arrives later. It leaves with the next flush, poll or message, so that a frame's values share a datagram.
 * Only a new key can be ISLE_LAN_BUSY, while a member has yet to confirm the ends of more keys than the limit. */
isle_lan_result isle_lan_send_latest(isle_lan *lan, uint32_t to, uint16_t key, const void *data, size_t size);

/* Ends a key for everyone who has had a value of it, which frees its place. */
isle_lan_result isle_lan_end_latest(isle_lan *lan, uint16_t key);

/* Sends the keyed values that wait. Call it after a frame's last. */
void isle_lan_flush(isle_lan *lan);

/* This member's id and its host's, as the events so far have told them; or 0 without a seat. */
uint32_t isle_lan_get_id(const isle_lan *lan);
uint32_t isle_lan_get_host(const isle_lan *lan);

/* Changes one of the room's values, or removes it if `value` is "". Only the host may. There are up to 8, of 256 bytes in all:
 * a key is 1 to 16 of a to z, 0 to 9, - and _, and a value up to 64 bytes of printable UTF-8. */
isle_lan_result isle_lan_set_room_value(isle_lan *lan, const char *key, const char *value);

/* Writes up to `capacity` of the room's values, and returns how many it has. */
size_t isle_lan_get_room_values(const isle_lan *lan, isle_lan_room_value *values, size_t capacity);

/* The room's clock in microseconds, which all members share and which never goes back during a stay; or 0 without a seat. */
int64_t isle_lan_get_room_time(isle_lan *lan);

#ifdef __cplusplus
}
#endif

#endif
