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
	/* A member opens OPENING_WINDOW links at a time, and ever fewer as round trips grow past CROWDED_TRIP. One that takes longer
	 * than LEAST_OPENING_TIME and four round trips counts no more. */
	OPENING_WINDOW = 8,
	CROWDED_TRIP = 20,
	LEAST_OPENING_TIME = 25,
	/* After DEAF_ROUNDS of HELLOs with nothing heard from anyone, all dials together send one in DEAF_PACE. */
	DEAF_ROUNDS = 24,
	DEAF_PACE = 125,
	/* For each of its links, how long a member of a large room leaves the dialling to a newcomer. */
	YIELD_TIME = 4,
	/* When a dial also goes through other members. */
	DIAL_DETOUR_AFTER = 200,
	/* How long a new dial is still likely to be answered. */
	DIAL_HOPE = 1000,
	/* How long an advertised member has to answer. */
	ANSWER_TIME = 3000
};

/* The password exchange. */
enum {
	/* How long one may take. */
	EXCHANGE_TIME = 3000,
	/* How long one outlasts a message that contradicts it. */
	LEAST_ANSWER_PATIENCE = 60,
	/* After this many that were contradicted, a member has another password. One may have been damaged. */
	WRONG_AFTER = 2,
	/* One exchange takes two multiplications on the curve, and so may a poll. */
	MULTIPLICATIONS_PER_POLL = 2,
	/* One address may try GUESS_BURST passwords on each member, and then one in GUESS_PACE on the room. */
	GUESS_BURST = 8,
	GUESS_PACE = 1000,
	/* All addresses together get ALL_GUESS_BURST, and ALL_GUESS_SHARES times that rate. */
	ALL_GUESS_BURST = 64,
	ALL_GUESS_SHARES = 4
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
	/* A link whose peer never becomes a member ends this long after the time-out, for which a newcomer may have to wait. */
	STRANGER_MARGIN = 10000,
	/* One whose stream does not move ends this long after the time-out, so that a dead link ends as that. */
	JAM_MARGIN = 2000,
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

/* Outages. */
enum {
	/* Silence counts as an outage once it is half as long again as any of the last GAP_PERIOD or two, and SILENCE_MARGIN more.
	 * With fewer than OUTAGE_LINKS links it proves too little. */
	GAP_PERIOD = 1000,
	SILENCE_MARGIN = 8,
	OUTAGE_LINKS = 4,
	/* The whole room sends one probe in OUTAGE_PROBE_PACE, unless a member would then need over OUTAGE_PROBE_ROUND for all its links. */
	OUTAGE_PROBE_PACE = 20,
	OUTAGE_PROBE_ROUND = 2000,
	/* After this long a silence, a member that is carried probes too. */
	ROLL_CALL_AFTER = 600,
	/* This long without an answer to a probe, beside the frames of both ends, shows that it was not just a lull. */
	REAL_OUTAGE = 30
};

/* Choosing a carrier. */
enum {
	/* The air is full when answers have typically waited FULL_QUEUE for FULL_TIME, while the room sends FULL_LOAD datagrams
	 * a second. Behind a JAMMED_QUEUE, JAMMED_LOAD is enough. */
	FULL_QUEUE = 12,
	FULL_TIME = 300,
	CARRIER_REVIEW = 25, /* how often a prompt member looks at that */
	FULL_LOAD = 700,
	JAMMED_QUEUE = 100,
	JAMMED_LOAD = 300,
	/* How often the member that would carry measures the queue at such a load. */
	SAMPLE_PACE = 60,
	/* How many others must take bundles for those to save frames. */
	LEAST_BUNDLERS = 5,
	/* Each member waits START_STEP longer to start carrying than the one before it in rank, and TAKE_OVER_STEP longer to take over. */
	START_STEP = 400,
	TAKE_OVER_STEP = 100,
	LAST_TURN = 10,
	/* A carrier sends each member something every BUNDLE_HEARTBEAT, or every round if that is longer.
	 * It is overdue after CARRIER_SILENCE and two rounds. */
	BUNDLE_HEARTBEAT = 100,
	CARRIER_SILENCE = 160,
	/* Once a witness has answered, the carrier gets this and a round more. An outage may have ended just then, and it has the most to send. */
	CARRIER_GRACE = 30,
	/* How long a member that is better placed than the carrier waits to take over. */
	USURP_TIME = 2000,
	/* A carrier stops when states sent straight would take under ROOMY_PERCENT of the air for LEAST_CALM.
	 * That wait doubles, up to MOST_CALM, if the air is full again within RELAPSE_TIME. */
	ROOMY_PERCENT = 55,
	LEAST_CALM = 3000,
	MOST_CALM = 200000,
	RELAPSE_TIME = 60000,
	/* It is at least DOUBTFUL_CALM while the load is much as it was, and would take EMPTY_PERCENT or more. */
	EMPTY_PERCENT = 20,
	DOUBTFUL_CALM = 60000,
	/* How long it then goes on saying so. */
	CEASE_TIME = 350,
	/* While the air is full, each THRIFT_SHARE members slow the search for a silent one by its usual pace. */
	THRIFT_SHARE = 3,
	MOST_THRIFT = 10,
	/* The time over which the room's states are counted. */
	LOAD_PERIOD = 500
};

/* Carrying, and being carried. */
enum {
	/* A round of bundles goes out in slices of up to SLICE_SIZE members, and takes at least QUICKEST_ROUND. */
	SLICE_SIZE = 8,
	QUICKEST_ROUND = 8,
	SLOWEST_ROUND = 1000,
	/* The most that the pauses between one round's slices add up to. */
	ROUND_PAUSE = 3,
	/* The most time that one poll may spend on slices: a frame at 30 Hz. */
	LONGEST_BURST = 34,
	/* What a datagram between two stations costs on 802.11g, which is the slowest radio expected. */
	SLOW_DATAGRAM_MICROS = 310,
	SLOW_BYTE_NANOS = 300,
	/* How often a member may ask for whole states, and how long it then gets them. */
	REFRESH_PACE = 250,
	/* How long a state is worth passing on. */
	KEEP_TIME = 2000,
	/* A key's values go by the carrier while they come less than CARRIED_GAP apart. It keeps so many keys and bytes for a member. */
	CARRIED_GAP = 250,
	MAX_CARRIED_KEYS = 128,
	MAX_CARRIED_BYTES = 4096,
	/* A member whose state came in a bundle within this time gets ours so too, however its packets fare. */
	CARRIED_MEMORY = 1000,
	/* A little over the gap between a moving player's states. */
	LEAST_POST_WAIT = 70,
	/* Added to what the members in between may keep a packet and its ack. */
	HOLD_MARGIN = 25,
	/* A link whose ack is POST_PATIENCE overdue, with no queue to blame, does without the carrier for EXEMPT_TIME. */
	POST_PATIENCE = 500,
	EXEMPT_TIME = 5000,
	MOST_EXEMPT = 3,
	/* After this its packets go straight whatever the cause, so that it does not time out untried. */
	LAST_POST = 2500,
	/* In bytes: the most frames of a packet that goes by the carrier, and the backlog from which a link sends straight. */
	MAX_POSTED = 256,
	POST_BACKLOG = 1000
};

/* A prompt member's polls are at most this far apart. That much counts as part of the network. */
enum { PROMPT_GAP = 2 };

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
