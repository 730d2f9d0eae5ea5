/* Every timer of a mesh, in milliseconds, and its counts. None is part of the wire format. */
#ifndef ISL_MESH_TIMERS_H
#define ISL_MESH_TIMERS_H

/* Dialling. */
enum {
	/* A newcomer repeats its HELLO quickly, since a player is waiting. A whole room dials one newcomer, so members take longer. */
	NEWCOMER_RETRY = 5,
	MEMBER_RETRY = 25,
	/* After QUICK_DIALS tries the wait doubles, up to SLOWEST_DIAL. */
	QUICK_DIALS = 8,
	SLOWEST_DIAL = 500,
	/* After LOST_DIAL_AGE a member that is not advertised is unlikely to return, and is dialled less. */
	LOST_DIAL_AGE = 30000,
	LOST_DIAL_RETRY = 2000,
	/* How long a dial lasts after the last sign of its member, and a key after its last HELLO. */
	DIAL_TIME = 5000,
	/* Dials that outlast that are stale. All together send one HELLO in STALE_PACE, or in twice that after LOST_DIAL_AGE. */
	STALE_PACE = 100,
	/* An advertisement proves no address, so each draws only ADVERT_HELLOS, ADVERT_PACE apart. */
	ADVERT_HELLOS = 3,
	ADVERT_PACE = 150,
	/* How long a member that did not read has to hear why its link ended, before a new link could hide that. */
	OVERFLOW_PAUSE = 1000,
	/* How long a dial lasts for a member whose link broke. */
	LOST_DIAL_TIME = 600000,
	/* When a dial also goes through other members. */
	DIAL_DETOUR_AFTER = 200,
	/* How long a new dial is still likely to be answered. */
	DIAL_HOPE = 1000,
	/* How long an advertised member has to answer. */
	ANSWER_TIME = 3000
};

/* Probing a seed. */
enum {
	/* The waits grow with the silence, up to these. */
	SLOWEST_NAMED_PROBE = 2000,
	SLOWEST_GUESS = 16000,
	FIRST_GUESS_RETRY = 20,
	/* Machines that may be switched off get PROBE_BURST probes at once, and then one in each PROBE_INTERVAL.
	 * The last PROBE_RESERVE are for first tries of named ports. */
	PROBE_BURST = 80,
	PROBE_RESERVE = 32,
	PROBE_INTERVAL = 100
};

/* Ending a link, beside the time-out for silence. */
enum {
	/* Ends a link whose other end forgot the handshake. */
	UNHEARD_TIME = 2000,
	/* Ends a link whose peer never becomes a member. */
	STRANGER_TIME = 15000,
	/* Ends a link whose stream does not move. It is longer than the time-out, so that a dead link ends as that. */
	JAM_TIME = 7000,
	/* How long an ended link still answers with CLOSE, and any sign of a member that has left is taken as stale. */
	LINGER_TIME = 10000,
	/* How often a CLOSE is sent when nobody stays to repeat it. */
	CLOSE_COPIES = 3
};

/* Looking for a path. */
enum {
	/* An ack that is overdue starts a search for another address, then for a detour. */
	SEARCH_AFTER = 300,
	DETOUR_AFTER = 600,
	SEARCH_INTERVAL = 100,
	RELAYS_PER_TRY = 4,
	/* How often the direct path is tried from a detour that works. */
	RETURN_INTERVAL = 300,
	/* Limits challenges to addresses that a packet came from. */
	CHALLENGE_PACE = 100,
	/* How long one datagram shows that the direct path is not dead. */
	DIRECT_MEMORY = 5000,
	/* The most frames, in bytes, that are cheap enough to send two ways. */
	SMALL_PACKET = 300
};

/* Sharing the socket. */
enum {
	/* Between polls this far apart, a few senders can fill it. */
	SLOW_POLL = 200,
	/* What one poll brings that shows a transfer, and one from several senders. */
	TRANSFER_BYTES = 16 * 1024,
	CROWD_BYTES = 48 * 1024,
	/* The links then get their acks in up to ACK_TURNS turns, which all fit in ACK_ROUND, well within the time-out. */
	ACK_TURNS = 3,
	ACK_ROUND = 3500
};

/* For one link. A console's socket buffer is small, and a poll should be short. */
enum { PACKETS_PER_FLUSH = 8 };

#endif
