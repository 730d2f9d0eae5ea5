/* What the files of the room share. */
#ifndef ISL_ROOM_PARTS_H
#define ISL_ROOM_PARTS_H

#include "room.h"

/* Milliseconds. docs/membership.md and docs/wire-format.md give the rule behind each. */
enum {
	/* Dialling. */
	DIAL_AFTER_SIGN = 5000,
	DIAL_AFTER_BREAK = 600000,
	DIAL_JOINING = 5,
	DIAL_JOINED = 25,
	DIAL_BACKED_OFF = 500,
	DIAL_SLOW = 2000,
	DIAL_SLOW_AFTER = 30000,
	DIAL_DETOURS_AFTER = 200,
	PROBE_PACE = 50,
	KEY_LIFE = 5000,
	ENDED_MEMORY = 10000,
	/* Paths. */
	CHALLENGE_PACE = 100,
	CHALLENGE_ON_DETOUR = 300,
	ADDRESSES_OVERDUE = 300,
	DETOURS_OVERDUE = 600,
	/* Following. */
	LISTEN = 300,
	LISTEN_AFTER_STALL = 1000,
	LISTEN_LONGEST_FRAME = 100,
	LISTEN_FOR_OTHERS = 8000,
	UNREACHABLE = 3000,
	HOPE = 1000,
	WAIT_MUTUAL = 500,
	WAIT_FOR_FIRST = 2500,
	ARRIVAL_TIMEOUT = 15000,
	/* Hosting. */
	SEAT_GRACE = 2000,
	GROUP_MEMORY = 2000,
	SERVED_MARGIN = 1000,
	DOUBT = 500,
	/* Sending and leaving. */
	STUCK = 500,
	JAMMED = 7000,
	LEAVE_CARRIERS = 450,
	LEAVE_TIMEOUT = 900
};

#define EACH_PEER(p, room) for (isl_peer *(p) = (room)->peers; (p) < (room)->peers + (room)->slots; (p)++)

static inline bool isl_is_host(const isl_room *room) { return room->choice == room->id; }
static inline bool isl_claims(const isl_peer *peer) { return peer && peer->linked && peer->contact.claims; }

/* room_peers.c */
isl_peer *isl_find_peer(const isl_room *room, isl_id id);
isl_peer *isl_find_linked(const isl_room *room, isl_id id);
/* Finds or adds one. NULL if it has just left, or every slot is of more use. */
isl_peer *isl_know_peer(isl_room *room, isl_id id, bool wanted);
bool isl_knows_address(const isl_peer *peer, isl_address address);
void isl_learn_address(isl_peer *peer, isl_address address, bool proven);
void isl_emit(isl_room *room, isl_event event);
void isl_send_close(isl_room *room, isl_peer *peer, isl_reason reason);
/* Sends no CLOSE. The caller reviews afterwards. */
void isl_end_link(isl_room *room, isl_peer *peer, isl_reason reason);
void isl_close_link(isl_room *room, isl_peer *peer, isl_reason reason);
void isl_answer_ended_link(isl_room *room, isl_path from, isl_packet packet);

/* room_dial.c */
isl_key isl_new_key(const isl_room *room);
isl_peer *isl_want(isl_room *room, isl_id id, isl_address address);
void isl_dial_until(isl_room *room, isl_peer *peer, isl_ms until);
void isl_tick_dials(isl_room *room);

/* room_signal.c */
void isl_send_signal(isl_room *room, isl_path path, isl_signal signal);
void isl_send_hello(isl_room *room, isl_path path, isl_id to, isl_key key, isl_key echo);
isl_key isl_handshake_key(isl_room *room, isl_peer *peer);
void isl_on_signal(isl_room *room, isl_path from, isl_bytes datagram);

/* room_path.c */
void isl_send_on(isl_room *room, isl_path path, isl_bytes datagram);
/* Picks up to ISL_DETOURS members to carry for `target`, in turn, and returns how many. */
enum { ISL_DETOURS = 4 };
size_t isl_pick_detours(isl_room *room, isl_id target, isl_path *paths);
void isl_forward(isl_room *room, isl_id origin, const isl_frame *frame);
void isl_note_source(isl_room *room, isl_peer *peer, isl_path from, size_t size);
void isl_on_path_signal(isl_room *room, isl_path from, const isl_signal *signal);
void isl_tick_path(isl_room *room, isl_peer *peer);

/* room_stream.c */
void isl_read_stream(isl_room *room, isl_peer *peer);
void isl_on_state(isl_room *room, isl_peer *peer, uint32_t sequence, isl_bytes body);

/* room_send.c */
/* The caller releases it. 0 if there is no memory, which fails the links that it is queued on. */
isl_chain isl_make_control(isl_room *room, isl_control control);
void isl_queue_control(isl_room *room, isl_peer *peer, isl_control control);
void isl_introduce(isl_room *room, isl_peer *peer);
void isl_flush_peer(isl_room *room, isl_peer *peer, int most_packets);

/* room_review.c */
void isl_review(isl_room *room);
void isl_stand_changed(isl_room *room);
void isl_choose(isl_room *room, isl_id choice);
void isl_announce(isl_room *room);
/* Writes a roster's line, and returns its length. */
size_t isl_line_of(const isl_roster *roster, isl_id *line);

/* room_follow.c: one step, and whether another is needed. */
bool isl_follow(isl_room *room);

/* room_host.c */
void isl_become_host(isl_room *room);
void isl_yield(isl_room *room, isl_id winner);
void isl_restart_count(isl_room *room);
void isl_doubt(isl_room *room);
void isl_remove_seat(isl_room *room, isl_id id);
bool isl_lead(isl_room *room);

/* room_leave.c */
void isl_tick_leave(isl_room *room);

#endif
