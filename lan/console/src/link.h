/* The ack layer between two members: one reliable stream each way, and newest-only states and keyed values beside it. No I/O and no clock.
 * A link reads and writes frames, and its owner the packets around them. States, values and entries are bytes to it.
 * Packet and segment numbers are kept at 32 bits, and cut to size on the wire. */
#ifndef ISL_LINK_H
#define ISL_LINK_H

#include "pool.h"
#include "wire.h"

/* Powers of two, so that an index survives its counter's wrap. */
enum {
	ISL_WINDOW = 32,           /* segments; one bit each in isl_sent_packet */
	ISL_MAIN_QUEUE = 256,      /* entries that wait for the window */
	ISL_MEMBERSHIP_QUEUE = 16, /* likewise; few, since a stand replaces the one before it */
	ISL_MAX_AWAITED = 64       /* packets that asked for an ack, by number */
};

/* In which lane an entry travels, and what it may pass. */
typedef enum {
	ISL_IN_TURN, /* the main lane */
	ISL_LAST,    /* likewise, and it ends the stream, so all that waits may use the credit for leaving */
	ISL_AHEAD,   /* the membership lane, which goes first and needs no credit */
	ISL_LATEST   /* likewise, in place of the entry before it if that has not begun and has the same first byte */
} isl_order;

enum {
	ISL_AIR_SAMPLES = 7,    /* round trips that tell how long answers wait */
	ISL_POLL_WAIT = 17,     /* milliseconds that a member which is polled once a frame may take to answer */
	ISL_SILENT_AFTER = 50,  /* and after which a link with an overdue ack counts as silent */
	ISL_SILENT_SHARE = 8    /* silent links that may each try at the full rate */
};

/* Of the last few values, less those that were much older than the newest. */
typedef struct {
	isl_ms until[ISL_AIR_SAMPLES];
	uint16_t values[ISL_AIR_SAMPLES], middle;
	uint8_t next;
} isl_median;

/* What all of a member's links together have learnt about the network. They share one radio, so an answer that is late on one
 * is a reason to wait on all. */
typedef struct {
	isl_ms patience; /* added to every wait after which a packet counts as lost */
	isl_ms faded_at;
	isl_median trips, queues; /* of round trips, and of what they took beyond their link's least */
	isl_ms least;             /* round trip of any link, or 0 */
	/* Nothing got through until then. What was sent before is more likely waiting than lost, and is not measured. */
	isl_ms outage_end;
} isl_air;

/* Shared by all of a member's links. Their owner keeps it up to date, but for what they measure. */
typedef struct {
	isl_ms own_wait; /* since the last poll: what is read now may have waited that long in the socket */
	isl_ms burst;    /* how long an ack may wait behind what this member sends to all the others at once */
	int64_t links;   /* that this member had at its last poll */
	int64_t silent;  /* those whose acks are overdue */
	int64_t thrift;  /* if above 1, it slows the tries on a link that does not answer by that factor */
	isl_ms timeout;  /* the room's, or 0 for the usual. A short one makes a link ask sooner for an ack that is owed */
	bool prompt;     /* this member is polled so often that it answers at once */
	isl_air air;
} isl_strain;

/* The typical round trip just now, on whichever link and without our own wait, or 0 before the first. */
static inline isl_ms isl_air_trip(const isl_air *air) { return air->trips.middle; }
/* How long an answer typically waits on its way. */
static inline isl_ms isl_air_queue(const isl_air *air) { return air->queues.middle; }
/* Takes a link's least round trip, which is 0 before its first. */
static inline void isl_air_note_least(isl_air *air, isl_ms least) { air->least = air->least && least ? isl_min(air->least, least) : isl_max(air->least, least); }
/* Many silent links share the rate of a few: each waits this many times as long between tries. */
static inline int64_t isl_strain_sharing(const isl_strain *strain) { return isl_max(strain->silent / ISL_SILENT_SHARE, 1); }

/* What the handshake settled. */
typedef struct {
	isl_key local, remote;  /* the keys of what this end receives, and of what it sends */
	uint16_t remote_window; /* how many segments the other end holds out of order */
	uint16_t budget;        /* the space for frames in one packet: ISL_MAX_FRAMES, less whatever the owner adds to each */
	bool remote_lanes;  /* the other end takes entries that interleave */
	bool remote_grants; /* it sends CREDIT, which we must obey */
	bool remote_polled; /* it answers only once a frame */
	bool remote_nudges; /* it asks for a state that is overdue */
	isl_pool *outgoing, *incoming;
	isl_strain *strain;
} isl_link_config;

/* All are 0 before the first ack. A sample ends at the last poll that did not find the ack, since that is what a time-out must outlast. */
typedef struct {
	int32_t smoothed, spread; /* in microseconds: samples of whole milliseconds average out to finer times */
	isl_ms period_end;
	uint16_t base, period_least; /* the least of this period and the one before, and of this one alone */
} isl_round_trip;

/* What a packet carried. Each link has many, so nothing in it needs padding. */
typedef struct {
	uint8_t segments[ISL_WINDOW / 8]; /* bit i is segment first_segment + i */
	uint16_t first_segment, sent_at;
	uint8_t lap;      /* its number, divided by ISL_MAX_AWAITED */
	bool awaited : 1; /* it asked for an ack, which has not come */
	bool has_state : 1;
	bool held : 1;          /* the link had a hold */
	bool behind_others : 1; /* it came from isl_link_finish, and followed packets to other members */
} isl_sent_packet;

/* Numbers outgoing packets and matches acks to them. A packet is never sent twice, so every ack gives a true round trip. */
typedef struct {
	uint32_t next, largest_acked;
	uint32_t last_asking; /* the last packet that asked for an ack */
	isl_ms asked_at;      /* when that left */
	isl_ms waiting_since; /* for an ack; 0 while none is awaited */
	isl_sent_packet awaited[ISL_MAX_AWAITED];
} isl_sent_packets;

typedef struct {
	uint32_t largest;
	uint64_t missing; /* bit i: the packet i + 1 before the largest */
} isl_received_packets;

typedef struct {
	uint32_t packet;  /* of its last sending */
	uint16_t sent_at; /* when that was, and the link's hold after that */
	isl_chain entry; /* held by the entry's last segment */
	unsigned offset : 14, size : 11, type : 3;
	unsigned lane : 1; /* that it was cut from */
	unsigned acked : 1, due : 1;
} isl_sent_segment;

typedef struct {
	uint16_t first, end;
	uint16_t offset; /* how much of the first entry has been cut off */
} isl_lane_queue;

/* Holds the entries that have not been cut into segments yet, and decides whose turn it is. */
typedef struct {
	isl_pool *pool;
	isl_chain main[ISL_MAIN_QUEUE], membership[ISL_MEMBERSHIP_QUEUE];
	isl_lane_queue queues[ISL_LANES];
	/* Clear for a receiver without lanes. The membership lane then overtakes only between entries, and travels as the main lane. */
	bool interleave;
	uint32_t waiting_cost; /* the credit that the main lane's entries still need */
	uint32_t blocks;       /* of all entries that are queued or unacknowledged */
} isl_lanes;

/* What the other end's application has room for. The counts wrap. */
typedef struct {
	bool required; /* otherwise there is no limit */
	bool leaving;
	uint32_t used, limit;
	isl_ms blocked_since; /* when entries began to wait for it, or 0 */
} isl_credit;

/* Numbers the segments that its lanes give it, and keeps each until it is acknowledged. All lanes share the one
 * sequence, so the order in which segments are cut is the order in which they are delivered. */
typedef struct {
	isl_lanes lanes;
	isl_credit credit;
	uint16_t largest_segment;
	isl_sent_segment segments[ISL_WINDOW];
	uint32_t base, next; /* the segments from base to before next are in flight */
	uint32_t window;
	isl_ms moved_at;  /* when base last advanced, or nothing was in flight */
	isl_ms resent_at; /* when a segment was last resent for lack of any ack, and the link's hold after that */
	unsigned tries;   /* such resends since the stream moved */
} isl_send_stream;

/* Puts segments in order and joins them into entries. */
typedef struct {
	isl_pool *pool;
	uint32_t next;
	isl_chain held[ISL_WINDOW];   /* the segments from `next` on, each tagged with its type and lane */
	isl_chain partial[ISL_LANES]; /* each lane's entry so far */
} isl_receive_stream;

/* Learns how regularly states are offered. */
typedef struct {
	uint16_t gap8; /* in eighths of a millisecond */
	uint8_t run;
} isl_cadence;

/* A state that a short one may count on from, once the other end has it. */
typedef struct {
	uint32_t sequence, clock;
} isl_state_base;

/* Holds the one state that is worth sending: the newest. */
typedef struct {
	isl_state newest;
	isl_ms sent_at;
	uint32_t packet; /* the first that asked for an ack of it */
	uint8_t repairs;
	bool due;
	bool awaited; /* sent with a request for an ack, which has not come */

	/* The receiver of a steady sender knows when the next state is due, and asks for one that does not come. That spares the ack
	 * for each that does. */
	bool promised; /* the last state sent said when the next is due */
	bool expected; /* and the newest kept that promise */
	isl_cadence cadence;
	uint16_t offered_at; /* when the newest first left */

	bool has_base, has_next_base;
	isl_state_base base, next_base;
	uint32_t next_base_packet; /* the ack of a state in this or a later one makes it the base */
} isl_state_sender;

/* The wait for something that was promised. It is zero while there is none. */
typedef struct {
	isl_ms nudge_at;
	uint16_t due_at; /* when it is overdue, but for the member's patience */
	uint8_t nudges;
	bool nudge_owed;
} isl_promise;

/* The newest state that has come, and the packet that carried it. */
typedef struct {
	bool has_state;
	uint32_t sequence, clock, packet;
	isl_promise next;
} isl_state_receiver;

/* Learns when a program's next frame will come. */
typedef struct {
	isl_us gap, spread;
	int count;
} isl_rhythm;

/* Gets the newest value of each key to the other end. Most values are soon replaced, so it asks for few acks: a steady sender
 * promises its next values and is told if they are overdue, and a value that stays is sent again until it is confirmed. */
typedef struct {
	isl_table slots;
	size_t turn;    /* the slot that is written next */
	size_t waiting; /* how many are unsent */
	bool open;      /* some may be sent, lost or carried */

	/* The values that are offered at one time are a round. */
	isl_rhythm rhythm;
	isl_ms offered_at;
	unsigned packets; /* that the round has taken so far */
	bool rare;        /* it came so long after the last that its values will probably stay */
	bool promised;    /* the last round said when the next is due */
	bool expected;    /* and this one kept that promise */

	/* The bytes of values, which wrap: sent, sent when an ack was last asked for, and known to be out of the network. */
	uint32_t sent, asked, landed;
	uint32_t sent_with[ISL_MAX_AWAITED]; /* `sent`, as of each awaited packet */
	isl_ms flooded_until;                /* until then they count as lengthening the round trip */

	/* While no ack comes at all, half a packet is resent at a time. */
	unsigned tries;
	isl_ms quiet_until;
} isl_latest_sender;

/* Tells the sender of keyed values what has come, and what is overdue. Which of a key's values is the newest is for the link's
 * owner to judge, since a carrier brings them too. */
typedef struct {
	isl_us newest;    /* the highest stamp that has come on this link */
	uint32_t packet;  /* the latest with values */
	bool unconfirmed; /* values have come since the last receipt */
	isl_ms receipt_at;
	isl_promise next;
} isl_latest_receiver;

/* It lies outside its link, so that a program without keyed values pays nothing. */
typedef struct {
	isl_latest_sender out;
	isl_latest_receiver in;
} isl_link_values;

/* The packet between isl_link_accept and the end of isl_link_next. */
typedef struct {
	isl_reader unread;
	uint32_t number;
	bool wants_ack;
	bool in_stream; /* the last frame was a segment, which may have completed entries */
	bool dropped;   /* a segment or a value found no memory, so the packet must count as lost */
} isl_packet_reading;

typedef struct {
	isl_link_config config;
	isl_round_trip trip;

	isl_sent_packets sent;
	isl_received_packets received;
	isl_received_packets held_ack; /* what had come when the hold began, which a later ACK may no longer span */
	isl_send_stream out;
	isl_receive_stream in;
	isl_state_sender state_out;
	isl_state_receiver state_in;
	isl_link_values *values; /* NULL unless both ends take them */
	isl_packet_reading reading;

	isl_ms heard_at;    /* when a packet last came; 0 before the first */
	isl_ms sent_at;     /* when isl_link_poll or isl_link_finish last gave one */
	isl_ms ack_at;      /* until then an ack that is owed waits for company */
	isl_ms hold;        /* see isl_link_set_hold */
	isl_ms lossy_until; /* a packet was lost lately, in either direction */
	bool ack_owed, ping_owed;
	bool ack_held; /* see isl_link_hold_ack */
	bool held_ack_owed;
	bool failed; /* a stream cannot go on, so the link must end as broken */
} isl_link;

/* A packet to send, without its header. Its frames lie in the caller's buffer, and are empty if there is no packet. */
typedef struct {
	uint32_t number;
	isl_bytes frames;
	bool has_segments; /* it carries part of the stream */
} isl_packet;

typedef enum {
	ISL_READ_END,      /* the packet has no more */
	ISL_READ_DELIVERY, /* a whole entry, a state that is the newest, or a frame that the link does not handle itself */
	ISL_READ_VIOLATION /* a stream cannot go on, so the link must end as broken */
} isl_read_result;

/* link.c */
void isl_link_open(isl_link *link, isl_ms now, const isl_link_config *config);
/* Gives back the memory of a link that has ended. */
void isl_link_release(isl_link *link);
/* Takes a hold on an entry, whose tag is its last frame's type. With entry 0, or a full queue, the link fails. */
void isl_link_queue(isl_link *link, isl_chain entry, isl_order order);
/* While its ack is held back, the other end sends no new window of segments. */
void isl_link_hold_ack(isl_link *link, bool held);
/* Forgets what was measured on the old path. */
void isl_link_path_changed(isl_link *link);
/* Forgets the part of the round trip that was spent waiting. */
void isl_link_queue_drained(isl_link *link);
/* Decides what to resend, and what to ask for. Call it after reading, so that nothing in the socket is overlooked. */
void isl_link_tick(isl_link *link, isl_ms now);
/* Makes every segment in flight due again. */
void isl_link_resend_all(isl_link *link);
/* How many entries of the main lane are not wholly cut. */
size_t isl_link_queued(const isl_link *link);
/* Whether the other end's credit covers what is queued, and one more entry of this size. */
bool isl_link_has_credit_for(const isl_link *link, size_t size);
/* For how long the stream has not moved although it has data. */
isl_ms isl_link_stuck_for(const isl_link *link, isl_ms now);
/* When the other end will have been silent for that time-out, or deaf for too long. */
isl_ms isl_link_expires_at(const isl_link *link, isl_ms timeout);

/* The budget must leave room for the largest segment, alone. */
static inline void isl_link_set_budget(isl_link *link, uint16_t budget) { link->config.budget = budget; }
/* Says how long others may keep the packets that are written and read from now on, and their acks, together.
 * While that is not 0 nothing is measured. */
static inline void isl_link_set_hold(isl_link *link, isl_ms hold) { link->hold = hold; }
/* The blocks of the outgoing pool that it has a hold on. */
static inline size_t isl_link_backlog(const isl_link *link) { return link->out.lanes.blocks; }
/* When entries began to wait for the other end's credit, or 0. */
static inline isl_ms isl_link_blocked_since(const isl_link *link) { return link->out.credit.blocked_since; }
static inline void isl_link_owe_ack(isl_link *link) { link->ack_owed = link->heard_at != 0; }
static inline void isl_link_ping(isl_link *link) { link->ping_owed = true; }
static inline bool isl_link_heard(const isl_link *link) { return link->heard_at != 0; }
static inline bool isl_link_waiting(const isl_link *link) { return link->sent.waiting_since != 0; }
/* For how long an ack has been awaited. */
static inline isl_ms isl_link_unanswered(const isl_link *link, isl_ms now) { return isl_link_waiting(link) ? now - link->sent.waiting_since : 0; }
static inline uint32_t isl_link_next_number(const isl_link *link) { return link->sent.next; }
/* Whether the packet with this number, or a later one, has been acknowledged. */
static inline bool isl_link_answered_since(const isl_link *link, uint32_t number) { return !isl_after(number, link->sent.largest_acked); }

/* link_air.c */
/* Lets patience wear off. */
void isl_air_fade(isl_air *air, isl_ms now);

/* link_stateout.c */
/* Replaces the state to send. Its body must stay as it is until the next offer. */
void isl_link_offer_state(isl_link *link, isl_state state);
/* Forgets that state, since a newer one goes another way. */
void isl_link_withdraw_state(isl_link *link);

/* Says that the other end's states come another way, so none is overdue. */
static inline void isl_link_expect_no_state(isl_link *link) { link->state_in.next = (isl_promise){0}; }

/* link_latestout.c: all but the first two need a link that has values. */
/* The shape of `out.slots`, whose memory the owner gives. */
isl_table isl_link_slots(isl_key_limits limits);
/* Gives a link that has just opened its values, and empties them. */
void isl_link_open_values(isl_link *link, isl_link_values *values);
/* Whether the key can be offered. It cannot if it is new, and too many ends are not confirmed. */
bool isl_link_has_place_for(const isl_link *link, uint16_t key);
/* Replaces the value to send for a key. With a wait, the value has gone by a carrier, and is sent on this link only if no other
 * has followed by then. `may_be_carried` says that it may reach the other end that way. */
void isl_link_offer_latest(isl_link *link, isl_ms now, const isl_latest *value, isl_ms wait, bool may_be_carried);
/* Tells the other end that a key has ended, if it may know of the key. */
void isl_link_end_latest(isl_link *link, isl_ms now, const isl_latest *end);
/* Gives up unconfirmed values of one stamp, for the owner to send in the stream, and writes them as a batch. The writer has room
 * for the largest. False if there are none. */
bool isl_link_take_latest(isl_link *link, isl_writer *batch);
bool isl_link_has_unconfirmed(const isl_link *link);
/* Whether a value waits to be sent. */
static inline bool isl_link_has_latest(const isl_link *link) { return link->values && link->values->out.waiting > 0; }
/* Whether a later packet with values has come before the one that is being read. */
static inline bool isl_link_values_overtaken(const isl_link *link) { return isl_after(link->values->in.packet, link->reading.number); }
/* Has the packet that is being read count as lost, so that its sender tries again. */
static inline void isl_link_refuse_packet(isl_link *link) { link->reading.dropped = true; }

/* link_read.c */
/* Takes a packet's checked frames, for isl_link_next. It refuses a packet that was seen before or is far out of sequence. */
bool isl_link_accept(isl_link *link, isl_ms now, uint32_t number, isl_reader frames);
/* Reads on in the accepted packet until it has something to deliver. Call it until it has nothing, or the link has ended.
 * An entry is joined in `space`, whose capacity is the most that is allowed, and is delivered as its last frame. */
isl_read_result isl_link_next(isl_link *link, isl_writer space, isl_frame *delivery);

/* link_write.c: each buffer holds ISL_MAX_DATAGRAM bytes. */
/* The next packet that is due, if there is one. */
isl_packet isl_link_poll(isl_link *link, isl_ms now, uint8_t *buffer);
/* Makes a packet of frames that the owner has written. It asks for an ack if `asks` is set. */
isl_packet isl_link_finish(isl_link *link, isl_ms now, isl_builder *frames, bool asks);
/* A packet that asks for an ack, and has nothing else. */
isl_packet isl_link_probe(isl_link *link, isl_ms now, uint8_t *buffer);
/* A packet that tells the other end that the link has ended. */
isl_packet isl_link_close(isl_link *link, uint8_t *buffer, isl_reason why, bool final);
/* A packet that carries another link's datagram, if that fits. */
isl_packet isl_link_detour(isl_link *link, uint8_t *buffer, uint8_t type, isl_id member, isl_bytes datagram);

#endif
