/* Every timer of a room, in milliseconds. None is part of the wire format.
 * A timer is a time that some field holds or implies. Every poll reviews, and compares it with now, so none has to be cancelled. */
#ifndef ISL_ROOM_TIMERS_H
#define ISL_ROOM_TIMERS_H

/* Joining. */
enum {
	/* How long a newcomer looks for a room before it founds one. */
	LISTEN_TIME = 300,
	/* The same after a stall, when its dials start again. */
	LISTEN_AFTER_STALL = 1000,
	/* Of a gap between two polls, only this much counts as listening. */
	LONGEST_FRAME = 100,
	/* Outlasts a crashed host's time-out and the hand-over after it. */
	HOST_WAIT = 8000
};

/* Succession. */
enum {
	/* Covers the spread between members noticing that the host is gone. */
	PATIENCE = 2500,
	/* Lets a hand-over arrive before it is taken for a deadlock. */
	DEADLOCK_TIME = 500
};

/* Being host. */
enum {
	/* How long a seat waits for a member that has not asked for it, and a loser's group for its seats. */
	RESERVE_TIME = 2000,
	/* The difference below which two hosts have served equally long. */
	SAME_SERVICE = 1000,
	/* How long a host that one member gave up on waits to hear from another. */
	DOUBT_TIME = 500
};

/* Sending and leaving. */
enum {
	/* A stream that has not moved for this long is stuck rather than slow. */
	STUCK_TIME = 500,
	/* Keeps leaving under the promised second. */
	LEAVE_TIME = 900
};

#endif
