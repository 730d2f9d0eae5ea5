/* Every timer and limit of a link, but for the sizes of its tables. None is part of the wire format. */
#ifndef ISL_LINK_TIMERS_H
#define ISL_LINK_TIMERS_H

/* Milliseconds. Both ends may look only once a frame, so a round trip is often two frames. */
enum {
	/* The wait for an ack is FIRST_RESEND until a round trip has been measured, and then within these bounds. */
	FIRST_RESEND = 40,
	RESEND_FLOOR = 10,
	RESEND_CEILING = 250,
	/* The least wait between resends once the quick tries are spent. */
	RESEND_BACKED_OFF = 100,
	/* A longer round trip measures a level load, not the network. */
	LONGEST_SAMPLE = 200,
	/* A longer round trip means a queue, which resends and repairs would feed. */
	HOPELESS_TRIP = 120,

	/* For how long one lost packet keeps the repair of states on. */
	LOSS_MEMORY = 20000,

	/* How often a state asks for an ack on a clean link. */
	ASK_INTERVAL = 900,
	/* A link that has sent nothing for this long pings. It is a little over the gap between a still player's states. */
	IDLE_INTERVAL = 600,
	/* Keeps the round trip measured when only acks are sent. */
	PING_INTERVAL = 1500,
	/* The wait before asking again for an ack that is owed. */
	PING_RETRY = 100,
	/* After ALARM_AFTER without that ack the time-out is near, and it is asked for more often. */
	ALARM_AFTER = 2000,
	ALARM_RETRY = 50
};

enum {
	QUICK_TRIES = 4,        /* resends before the back-off */
	MAX_REPAIRS = 3,        /* resends of one state */
	MAX_PACKET_JUMP = 16384 /* the largest step forward that a packet number may take */
};

#endif
