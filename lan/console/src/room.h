/* One stay in a room: who is in, and who is host (docs/membership.md). No I/O and no clock.
 * This member is always a game: no guest, no fingerprint, and one channel. */
#ifndef ISL_ROOM_H
#define ISL_ROOM_H

#include "isle_lan.h"
#include "limiter.h"
#include "link.h"

enum { ISL_PEER_ADDRESSES = 4, ISL_MAX_SEEDS = 8, ISL_TOMBSTONES = 16 };

typedef enum { ISL_EVENT_ARRIVED, ISL_EVENT_STATE, ISL_EVENT_MESSAGE, ISL_EVENT_LEFT, ISL_EVENT_HOST } isl_event_kind;

typedef struct {
	isl_event_kind kind;
	isl_id member;
	uint32_t number; /* a state's sequence, or a host's term */
	isl_bytes data;
	const isl_player *player; /* of a state */
} isl_event;

/* None of these may call back into the room. */
typedef struct {
	void (*send)(void *user, isl_address to, isl_bytes datagram);
	void (*event)(void *user, const isl_event *event);
	uint64_t (*random)(void);
	void *user;
} isl_room_io;

/* An address, or with `via` a detour through that member to `target`. */
typedef struct {
	isl_address address;
	isl_id via, target;
} isl_path;

/* What is known of a member for as long as one link to it lasts. */
typedef struct {
	isl_path path;
	bool guest, has_channel;
	uint32_t largest_message;
	uint32_t nonce;
	isl_ms challenged_at, roam_challenged_at, detours_tried_at;

	/* Its last word. The roster outlives a STATUS, so that a group can be seated together. */
	isl_id choice;
	bool said_roster, claims, roster_taken;
	isl_ms roster_at, claimed_until;
	isl_roster roster;

	bool told, yield_sent, full_sent, leave_sent;
	bool arrive_sent, arrive_received, arrived;
	uint32_t doubt_packet;

	isl_player player;
	bool first_state_sent, state_delivered;
	uint32_t delivered_sequence;
	isl_state early_state; /* that overtook its JOIN */
} isl_contact;

/* Another member, linked or not. Id 0 is a free slot. */
typedef struct {
	isl_id id;
	isl_address addresses[ISL_PEER_ADDRESSES]; /* the last proven one first */
	isl_key key;                               /* of the open handshake */
	isl_ms key_until, left_until, advertised_until;
	isl_ms dial_began, dial_until, next_dial;
	unsigned dials;
	isl_ms unanswered_since; /* it was heard of as admitted, and has not linked */
	isl_ms seat_amiss_since;
	isl_reason last_end; /* of its last link, while it has no new one */
	isl_ms ended_at;
	bool linked;
	isl_contact contact;
	isl_link link;
} isl_peer;

/* An ended link, whose packets are still answered with CLOSE. */
typedef struct {
	uint32_t own_token, their_token, next_packet;
	isl_reason reason;
	isl_ms until;
} isl_tombstone;

/* A known address. Port 0 stands for the usual ports. */
typedef struct {
	isl_address address;
	isl_key key;
	isl_id answered;
	isl_ms next_probe;
	unsigned probes;
} isl_seed;

typedef enum { ISL_ENDED, ISL_JOINING, ISL_JOINED, ISL_LEAVING } isl_phase;

typedef struct {
	isl_room_io io;
	isl_id id;
	isl_room_name name;
	uint8_t capacity;
	isl_phase phase;
	isle_lan_result error; /* why it left by itself */
	isl_ms now, ran_at;

	isl_peer *peers;
	size_t slots, next_carrier;
	isl_pool outgoing, incoming;
	isl_seed seeds[ISL_MAX_SEEDS];
	size_t seed_count;
	isl_tombstone tombstones[ISL_TOMBSTONES];
	size_t next_tombstone;
	isl_limiter stranger_replies, member_replies;

	/* Where this member stands. */
	isl_id choice;
	bool seated;
	isl_roster roster;
	isl_id line[ISL_MAX_MEMBERS + 1];
	size_t line_size;
	isl_ms waiting_since, listen_until;
	isl_ms served_since, present_since, doubt_since;
	isle_lan_result refusal;
	isl_id named_host;
	uint32_t named_term;

	isl_player player;
	isl_state state;
	isl_ms state_at;

	isl_reason leave_reason;
	isl_ms leaving_since;
	bool unfinished; /* somebody did not confirm the leave */

	uint8_t entry[ISL_MAX_ENTRY]; /* the one being received */
} isl_room;

static inline bool isl_room_active(const isl_room *room) { return room->phase == ISL_JOINING || room->phase == ISL_JOINED; }

/* The tables and pools of a room, which need the alignment of an int64_t. */
size_t isl_room_memory_size(unsigned capacity);
void isl_room_start(isl_room *room, isl_ms now, const isl_room_name *name, unsigned capacity, void *memory, isl_room_io io);
void isl_room_add_seed(isl_room *room, isl_address address);

/* A poll is: advance, whatever was received or advertised, tick, and flush. */
void isl_room_advance(isl_room *room, isl_ms now);
void isl_room_receive(isl_room *room, isl_address from, isl_bytes datagram);
/* `max_members` is 0 for a member that is not admitted. */
void isl_room_advertised(isl_room *room, isl_id id, isl_address address, uint8_t max_members);
void isl_room_goodbye(isl_room *room, isl_id id);
void isl_room_tick(isl_room *room);
void isl_room_flush(isl_room *room);

/* These queue; flush sends. */
void isl_room_set_player(isl_room *room, const isl_player *player);
void isl_room_send_state(isl_room *room, isl_bytes body);
/* To one member, or with 0 to all. With a term it is mail. */
isle_lan_result isl_room_send(isl_room *room, isl_id to, const uint32_t *term, isl_bytes data);
bool isl_room_hosts_term(const isl_room *room, uint32_t term);

void isl_room_leave(isl_room *room, isl_reason reason, isle_lan_result error);
/* Ends a leave now, with no wait for confirmations. */
void isl_room_abandon(isl_room *room);

#endif
