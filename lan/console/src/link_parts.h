/* What the files of a link share. Each calls only those above it. */
#ifndef ISL_LINK_PARTS_H
#define ISL_LINK_PARTS_H

#include "link.h"
#include "link_timers.h"

/* The time since a moment that is kept in 16 bits. */
static inline isl_ms isl_age(isl_ms now, uint16_t then) { return (uint16_t)(now - then); }
/* Likewise for a moment that may be still to come, for which it is negative. */
static inline isl_ms isl_since(isl_ms now, uint16_t then) { return isl_age(now, then) <= INT16_MAX ? isl_age(now, then) : isl_age(now, then) - UINT16_MAX - 1; }

/* Holds states and values back in an outage, before their packet numbers leave the range that the other end accepts. */
static inline bool isl_far_ahead(const isl_link *link) { return link->sent.next - link->sent.largest_acked > MAX_PACKET_JUMP / 2; }
/* Whether packets are missing just before the one that is being read. */
static inline bool isl_reading_skipped(const isl_link *link) { return isl_after(link->reading.number, link->received.largest + 1); }

/* link_roundtrip.c */
static inline bool isl_measured(const isl_round_trip *trip) { return trip->base != 0; }
static inline isl_ms isl_smoothed(const isl_round_trip *trip) { return isl_nearest_millis(trip->smoothed); }
/* A sample that may have waited behind our own packets does not raise the least, or a long transfer would come to take its
 * queue for the path. */
void isl_add_round_trip(isl_round_trip *trip, isl_ms now, isl_ms sample, bool own_queue);
/* The wait for an ack, by this link's round trips alone. */
isl_ms isl_trip_timeout(const isl_round_trip *trip);
/* Whether the round trip is so far over its least that packets wait in a queue. */
static inline bool isl_growing(const isl_round_trip *trip) { return isl_smoothed(trip) > trip->base + QUEUE_DELAY; }

/* link_flight.c */
/* Whether enough is under way to lengthen the round trip. */
bool isl_may_queue(const isl_send_stream *s);

/* link_air.c */
/* Whether packets wait in a queue, or did so a moment ago. Whatever is lost then has overflowed, and sending more would not help. */
bool isl_crowded(const isl_air *air, isl_ms now);
/* Takes something that came so much later than a link without patience would have waited. */
void isl_note_late(isl_air *air, isl_ms by);
/* Takes a gap in either direction's packet numbers. */
void isl_note_loss(isl_link *link, isl_ms now);
/* Takes the ack of a packet as a round trip. */
void isl_measure(isl_link *link, isl_ms now, const isl_sent_packet *record);

/* link_patience.c */
bool isl_congested(const isl_link *link, isl_ms now);
/* The wait for an ack when nothing else hints at loss. */
isl_ms isl_ack_timeout(const isl_link *link);
/* Puts off the retry of something that was sent before an outage ended. */
isl_ms isl_after_outage(const isl_link *link, isl_ms sent_at, isl_ms retry_at);
/* When to ask for an ack if nothing else has by then. */
isl_ms isl_ping_at(const isl_link *link);
/* The wait after the given number of unanswered resends. */
isl_ms isl_resend_after(const isl_link *link, isl_ms now, unsigned tries);

/* Whether resending a lost state or value would help: the link loses packets, but not because it is full or dead. */
bool isl_repairing(const isl_link *link, isl_ms now);
/* Whether a complaint that is read now left before something that was sent then could arrive. */
bool isl_crossed(const isl_link *link, isl_ms now, isl_ms sent_at);
/* Starts to wait for what the other end has promised in so many milliseconds. */
void isl_await_promise(const isl_link *link, isl_promise *promise, isl_ms next);
/* Ends the wait. `is_news` says that what has come is the very thing that was promised. */
void isl_settle_promise(const isl_link *link, isl_promise *promise, bool is_news);
/* Has the next packet ask for it, if it is overdue. */
void isl_mark_nudge(const isl_link *link, isl_promise *promise, isl_ms now);
/* Whether that packet is this one. */
bool isl_take_nudge(isl_promise *promise);

/* link_packets.c */
void isl_await_ack(isl_sent_packets *sent, isl_ms now, const isl_sent_packet *record);
/* NULL unless that packet's ack is awaited. */
isl_sent_packet *isl_find_awaited(isl_sent_packets *sent, uint32_t number);
/* Completes an ACK's largest. False if that is too old to be of use, or was never sent. */
bool isl_widen_ack(const isl_sent_packets *sent, uint32_t on_wire, uint32_t *largest);
void isl_raise_largest_acked(isl_sent_packets *sent, isl_ms now, uint32_t largest);
/* Completes the number of a packet that has come. False if it is a repeat, or far out of sequence. */
bool isl_widen_number(const isl_received_packets *received, uint32_t on_wire, uint32_t *number);
/* Notes a packet for the next ACK, and returns whether it skipped any. */
bool isl_add_received(isl_received_packets *received, uint32_t number);

/* link_credit.c */
/* Whether a segment of the main lane may be cut. */
bool isl_credit_available(const isl_credit *credit);
bool isl_credit_covers(const isl_credit *credit, size_t cost);
/* Follows each attempt to cut segments. */
void isl_note_waiting(isl_credit *credit, isl_ms now, bool has_data);
/* Takes a CREDIT. False if it is malformed. */
bool isl_on_credit(isl_credit *credit, isl_bytes entry);

/* link_lanes.c */
static inline size_t isl_queued(const isl_lanes *lanes, uint8_t lane) { return (uint16_t)(lanes->queues[lane].end - lanes->queues[lane].first); }
/* The credit that a segment uses. */
uint32_t isl_cost_of(const isl_sent_segment *segment);
/* False if its queue is full. */
bool isl_add_entry(isl_lanes *lanes, isl_chain entry, isl_order order);
/* Cuts the next segment, of up to `largest` bytes, from the lane whose turn it is. False if there is none to cut. */
bool isl_cut_segment(isl_lanes *lanes, bool main_may_go, uint16_t largest, isl_sent_segment *segment);
/* Gives up the hold that isl_add_entry took. */
void isl_release_entry(isl_lanes *lanes, isl_chain *entry);
void isl_release_lanes(isl_lanes *lanes);

/* link_streamout.c */
/* `s` must be zeroed. */
void isl_open_send_stream(isl_send_stream *s, const isl_link_config *config);
void isl_release_send_stream(isl_send_stream *s);
static inline uint32_t isl_in_flight(const isl_send_stream *s) { return s->next - s->base; }
void isl_acknowledge_segments(isl_send_stream *s, const isl_sent_packet *record);
/* Lets go of the oldest segments, as far as they are acknowledged. */
void isl_slide_window(isl_send_stream *s, isl_ms now);
void isl_mark_resends(isl_send_stream *s, const isl_link *link, isl_ms now);
void isl_mark_all_resends(isl_send_stream *s);
/* Adds the segments that are due to the link's next packet, as far as they fit. */
void isl_write_segments(isl_send_stream *s, const isl_link *link, isl_ms now, isl_builder *b, isl_sent_packet *record);

/* link_streamin.c */
typedef enum {
	ISL_SEGMENT_HELD,     /* or it was a repeat */
	ISL_SEGMENT_DROPPED,  /* it is early, and there is no memory to spare */
	ISL_SEGMENT_VIOLATION /* the stream cannot go on */
} isl_segment_result;

isl_segment_result isl_add_segment(isl_receive_stream *s, const isl_frame *segment);
/* Joins the segments that are in turn until one ends an entry. */
isl_read_result isl_next_entry(isl_receive_stream *s, isl_writer space, isl_frame *entry);
void isl_release_receive_stream(isl_receive_stream *s);

/* link_stateout.c */
void isl_acknowledge_state(isl_state_sender *s, uint32_t packet);
/* When an ack that is asked for now must leave. */
isl_ms isl_ack_due_at(const isl_link *link, isl_ms now);
void isl_on_nudge(isl_link *link, isl_ms now, const isl_frame *nudge);
void isl_mark_repair(isl_link *link, isl_ms now);
void isl_write_state(isl_link *link, isl_ms now, isl_builder *b, isl_sent_packet *record);

/* link_statein.c */
/* Makes a state frame of any form a full one, and remembers it. False if it is not the newest. */
bool isl_take_state(isl_link *link, isl_frame *frame);
void isl_write_nudge(isl_link *link, isl_builder *b);

/* link_rhythm.c */
void isl_add_gap(isl_rhythm *rhythm, isl_ms gap);
/* How long after a frame to promise the next. */
isl_ms isl_next_frame_after(const isl_rhythm *rhythm);
/* Whether frames are regular enough for that. */
bool isl_is_regular(const isl_rhythm *rhythm);

/* link_latestslot.c */
/* How far a key's newest value has got on one link. */
typedef enum {
	ISL_CONFIRMED, /* the other end has it */
	ISL_UNSENT,
	ISL_SENT,      /* and no ack has spoken of its packet */
	ISL_LOST,      /* an ack has shown its packet as missing */
	ISL_BY_CARRIER /* it goes on this link only if it turns out to be the last */
} isl_phase;

/* One key on one link. */
typedef struct {
	isl_place place;
	isl_ms at;       /* when it last left; for one that went by a carrier, when it is sent here */
	uint32_t packet; /* that it was last sent in */
	uint8_t phase;
	bool asked : 1;  /* that packet asked for an ack */
	bool urgent : 1; /* the next must */
	bool repeat : 1; /* this value has been sent before */
	bool shown : 1;  /* some value of the key may have reached the other end */
} isl_slot;

/* Whether it is time to send a slot again that has been neither replaced nor confirmed. */
bool isl_slot_is_due(const isl_link *link, isl_ms now, const isl_slot *slot);
/* What an ack makes of a slot that was sent. */
isl_phase isl_judge_slot(const isl_slot *slot, uint32_t largest, uint64_t missing);

/* link_latestout.c: these, and the next file's, do nothing on a link without values. */
/* Gives a turn to the values that have waited long enough. */
void isl_mark_due_values(isl_link *link, isl_ms now);
/* Adds the values whose turn it is. */
void isl_write_latest(isl_link *link, isl_ms now, isl_builder *b, isl_sent_packet *record);
/* Follows the link's next packet until its ack, which shows that the values before it are out of the network. */
void isl_await_landing(isl_link *link);
void isl_note_landed(isl_link *link, uint32_t packet);
/* Takes what a RECEIPT or an ACK says of the values under way. */
void isl_on_receipt(isl_link *link, isl_ms now, const isl_frame *receipt);

/* link_latestin.c */
void isl_on_latest(isl_link *link, const isl_frame *latest);
void isl_on_due(isl_link *link, const isl_frame *due);
/* Asks for the values that were promised, once they are late. */
void isl_write_overdue(isl_link *link, isl_builder *b);
/* Confirms values in a packet that leaves anyway, which spares their sender the asking. */
void isl_write_receipt(isl_link *link, isl_ms now, isl_builder *b);

#endif
