/* The ack layer between two members. No I/O and no clock.
 * Packet and segment numbers are kept at 32 bits, and cut to size on the wire. */
#ifndef ISL_LINK_H
#define ISL_LINK_H

#include "pool.h"
#include "wire.h"

/* Powers of two, so that an index survives its counter's wrap. */
enum {
	ISL_WINDOW = 32,   /* segments; one bit each in isl_sent_packet */
	ISL_QUEUE = 256,   /* entries that wait for the window */
	ISL_HISTORY = 64,  /* packets that asked for an ack, by number */
	ISL_QUEUE_RESERVE = 32 /* of ISL_QUEUE, for controls */
};

/* For how long after a lost packet states are repaired. */
enum { ISL_LOSSY_TIME = 20000 };

typedef struct {
	uint32_t sequence, clock;
	uint8_t size; /* 0 if there is none */
	uint8_t body[ISL_STATE_SIZE + ISL_MAX_EXTRA];
} isl_state;

typedef struct {
	uint32_t packet; /* of its last sending */
	uint16_t sent_at;
	isl_chain entry; /* held by the entry's last segment */
	uint16_t offset, size;
	uint8_t type;
	bool acked, due;
} isl_segment;

typedef struct {
	uint32_t segments; /* bit i is segment first_segment + i */
	uint16_t first_segment, number, sent_at;
	bool asks, has_state;
} isl_sent_packet;

typedef struct {
	isl_pool *outgoing, *incoming;
	isl_key own_key, their_key;
	isl_ms opened_at, heard_at; /* heard_at is 0 until the first packet */
	isl_ms lossy_until;
	bool failed; /* its stream cannot go on: end it as broken */

	/* Packets out. */
	uint32_t next_packet, largest_acked;
	uint32_t last_asking;
	isl_ms sent_at, asked_at, waiting_since;
	isl_ms smoothed8, variation8; /* the round trip, in eighths of a millisecond */
	bool ping_due;
	isl_sent_packet history[ISL_HISTORY];

	/* Packets in. */
	uint32_t largest;
	uint64_t missing;
	bool ack_due;

	/* The stream out. */
	isl_chain queue[ISL_QUEUE];
	uint32_t queue_first, queue_end;
	uint16_t queue_offset;
	isl_segment segments[ISL_WINDOW];
	uint32_t oldest_segment, next_segment, window;
	isl_ms progress_at, resent_at;
	unsigned resends; /* since the last progress */

	/* The stream in. */
	isl_chain held[ISL_WINDOW], partial;
	uint32_t expected;

	/* States. */
	bool state_due, state_unacked, state_seen;
	uint32_t state_packet; /* the first that carried the newest */
	isl_ms state_sent_at;
	unsigned repairs;
	uint32_t seen_sequence, seen_clock, seen_packet;
} isl_link;

void isl_link_open(isl_link *link, isl_ms now, isl_key own_key, const isl_signal *hello, isl_pool *outgoing, isl_pool *incoming);
void isl_link_release(isl_link *link);
bool isl_link_timed_out(const isl_link *link, isl_ms now);
/* For how long an ack has been awaited. */
static inline isl_ms isl_link_overdue(const isl_link *link, isl_ms now) { return link->waiting_since ? now - link->waiting_since : 0; }

/* Sending: link_send.c. */

/* Takes a hold on an entry, whose tag is its last frame's type. Without room for it the link fails. */
void isl_link_queue(isl_link *link, isl_chain entry);
bool isl_link_has_room(const isl_link *link);
/* For how long the stream has not moved although it has data. */
isl_ms isl_link_stuck(const isl_link *link, isl_ms now);
void isl_link_new_state(isl_link *link);
/* Decides what to resend. Call it after reading, so that no ack is overlooked. */
void isl_link_tick(isl_link *link, isl_ms now);
void isl_link_resend_all(isl_link *link);
/* The next packet of what is due, or nothing. The buffer holds ISL_MAX_DATAGRAM bytes. */
isl_bytes isl_link_write(isl_link *link, isl_ms now, const isl_state *state, uint8_t *buffer);
/* A packet of one frame that is never resent. */
isl_bytes isl_link_wrap(isl_link *link, const isl_frame *frame, uint8_t *buffer);
void isl_link_on_ack(isl_link *link, isl_ms now, const isl_frame *ack);

/* Receiving: link_receive.c. */

/* Completes a packet's number, and says whether the packet is new. */
bool isl_link_admits(const isl_link *link, uint32_t *number);
/* Notes that a packet has arrived, and will be acknowledged. */
void isl_link_accept(isl_link *link, isl_ms now, uint32_t number, bool asks);
/* False if there is no room to hold it. Its packet must then go unacknowledged. */
bool isl_link_on_segment(isl_link *link, const isl_frame *frame);
/* Copies the next whole entry to `buffer`, and returns its last frame's type, or 0. */
uint8_t isl_link_next_entry(isl_link *link, size_t limit, uint8_t *buffer, isl_bytes *entry);
/* Completes a state frame, or refuses it. */
bool isl_link_on_state(isl_link *link, uint32_t packet, isl_frame *frame);

#endif
