/* Every timer and limit of a link, but for the sizes of its tables. None is part of the wire format. */
#ifndef ISL_LINK_TIMERS_H
#define ISL_LINK_TIMERS_H

/* Milliseconds. A member that is polled once a frame has the same, and acts on each at its next poll. */
enum {
	/* The wait for an ack is FIRST_RESEND until a round trip has been measured, and then at least RESEND_FLOOR. */
	FIRST_RESEND = 10,
	RESEND_FLOOR = 2,
	/* Once the quick tries are spent the wait doubles, up to this. */
	RESEND_CEILING = 100,
	/* It leaves several tries before the time-out, however late acks have been. */
	LONGEST_WAIT = 1200,
	/* A longer round trip means a queue, which resends and repairs would feed. */
	HOPELESS_TRIP = 60,

	/* A sender is steady after STEADY_RUN gaps between states that differ from their mean by no more than this. */
	STEADY_SPREAD = 3,
	/* How long after the time promised the other end will still be asking for values. */
	NUDGE_SPAN = 10,
	/* How long a keyed value waits to be replaced or confirmed in passing, before it is sent again with a request for an ack. */
	SETTLE_TIME = 120,
	/* The longest that an ack on a thin link waits for a state. */
	ACK_WAIT = 40,
	/* How often a packet that leaves anyway confirms values. */
	RECEIPT_PACE = 40,

	/* How often the least round trip is learnt anew. */
	BASE_TRIP_PERIOD = 10000,

	/* A member's patience grows and falls by at least PATIENCE_STEP. */
	PATIENCE_STEP = 1,
	MAX_PATIENCE = 200,
	PATIENCE_HALF_LIFE = 4000,
	/* For how long a round trip says how long answers wait. */
	AIR_MEMORY = 2000,
	/* A queue that is more than any radio's own scatter, and one that means congestion. */
	NOTICEABLE_QUEUE = 15,
	QUEUE_DELAY = 30,
	/* How much longer than the shortest any path on one network may be. */
	PATH_SPREAD = 10,
	/* For each silent link beyond FEW_SILENT, every one of them waits this much longer between tries. */
	SILENT_PACE = 30,
	/* After an outage, what was under way gets OUTAGE_GRACE to arrive, and the network counts as crowded for OUTAGE_WAKE. */
	OUTAGE_GRACE = 150,
	OUTAGE_WAKE = 500,

	/* For how long one lost packet keeps the repair of states on. */
	LOSS_MEMORY = 20000,

	/* How often a state asks for an ack on a clean link. */
	ASK_INTERVAL = 900,
	/* A link that has sent nothing for this long pings. It is a little over the gap between a still player's states. */
	IDLE_INTERVAL = 600,
	/* Keeps the round trip measured when only acks are sent. */
	PING_INTERVAL = 1500,
	/* The least wait before asking again for an ack that is owed. */
	PING_RETRY = 25,
	/* After ALARM_AFTER without that ack the time-out is near, and it is asked for more often. */
	ALARM_AFTER = 2000,
	ALARM_RETRY = 50
};

/* The bytes of values that may be under way, while the round trip grows and while it does not. */
enum { LEAST_LATEST_WINDOW = 8 << 10, MOST_LATEST_WINDOW = 32 << 10 };

enum {
	QUICK_TRIES_CLEAN = 2,  /* resends before the back-off */
	QUICK_TRIES_LOSSY = 8,  /* likewise */
	FEW_SILENT = 2,         /* links, whose silence says nothing about the air */
	QUEUEING_SEGMENTS = 4,  /* full ones in flight, beyond which they lengthen the round trip */
	CROWDED_SEGMENTS = 100, /* small ones that a whole room has under way in crowded air. With their acks they take 802.11g 60 ms */
	MAX_REPAIRS = 6,        /* resends of one state */
	STEADY_RUN = 8,
	MAX_NUDGES = 10,        /* what a steady sender costs by stopping */
	MAX_PACKET_JUMP = 16384 /* the largest step forward that a packet number may take */
};

#endif
