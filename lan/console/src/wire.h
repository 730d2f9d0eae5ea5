/* Signals, packets and controls, from bytes to values and back (docs/wire-format.md).
 * Parsed values point into the bytes that they came from. */
#ifndef ISL_WIRE_H
#define ISL_WIRE_H

#include "protocol.h"

enum {
	ISL_MAX_DATAGRAM = 1200,
	ISL_MAX_OWN_DATAGRAM = 1168,
	ISL_MAGIC = 0x4C5349,
	ISL_PADDED_SIGNAL = 128,
	ISL_CHALLENGE_SIZE = 15,
	ISL_PACKET_HEADER = 6,
	ISL_MAX_SEGMENT = 1140,
	ISL_CHANNEL_BYTES = 32,
	ISL_MAX_CONTROL = 2048,
	ISL_MAX_ENTRY = ISL_MAX_MESSAGE + 6
};

/* A token in the low 24 bits, and a first packet number in the next 24. */
typedef uint64_t isl_key;

static inline uint32_t isl_token(isl_key key) { return (uint32_t)key & 0xFFFFFFU; }
static inline uint32_t isl_first_number(isl_key key) { return (uint32_t)(key >> 24); }
/* No length, which has 11 bits, may turn the token into the magic. */
static inline bool isl_valid_key(isl_key key) { return isl_token(key) != 0 && isl_token(key) >> 11 != ISL_MAGIC >> 11; }

typedef enum { ISL_NO_REASON, ISL_LEFT, ISL_TIMED_OUT, ISL_OVERFLOW, ISL_ROOM_FULL, ISL_BROKEN } isl_reason;

enum { ISL_REFUSE, ISL_HELLO, ISL_PROBE, ISL_INFO, ISL_CHALLENGE, ISL_RESPONSE };
enum { ISL_OTHER_VERSION = 1, ISL_OTHER_FINGERPRINT };

typedef struct {
	uint8_t version, kind;
	isl_key key;
	uint8_t cause;  /* REFUSE */
	uint32_t nonce; /* CHALLENGE, RESPONSE */
	uint8_t first;  /* PROBE, INFO */
	/* HELLO, INFO */
	isl_id from;
	uint64_t fingerprint;
	isl_room_name room;
	/* HELLO */
	isl_key echo;
	isl_id to;
	bool guest;
	uint16_t window;
	uint32_t largest;
	uint8_t channels[ISL_CHANNEL_BYTES];
	/* INFO */
	isl_id host;
	uint8_t max_members, total;
	isl_bytes members; /* for isl_get_listed */
} isl_signal;

/* A member as INFO lists it. */
typedef struct {
	isl_id id;
	isl_player player;
	isl_address address;
} isl_listed;

enum {
	ISL_FRAME_ACK = 1,
	ISL_FRAME_STATE,
	ISL_FRAME_SHORT_STATE,
	ISL_FRAME_PART,
	ISL_FRAME_MESSAGE,
	ISL_FRAME_CONTROL,
	ISL_FRAME_PING,
	ISL_FRAME_CLOSE,
	ISL_FRAME_FORWARD,
	ISL_FRAME_FORWARDED
};

typedef struct {
	uint8_t type;
	bool asks;
	uint32_t number;  /* ACK's largest, a sequence, a segment number, a reason or a member */
	uint32_t clock;   /* states */
	uint64_t missing; /* ACK */
	isl_bytes data;
} isl_frame;

typedef struct {
	uint32_t token, number;
	isl_reader frames; /* for isl_next_frame */
} isl_packet;

typedef struct {
	isl_writer w;
	size_t last_frame; /* its offset, or 0 */
} isl_packet_writer;

typedef struct {
	isl_id id;
	isl_address address;
	bool guest;
} isl_seat;

typedef struct {
	uint32_t term, served, present;
	uint8_t max_members, count;
	isl_seat seats[ISL_MAX_MEMBERS];
} isl_roster;

enum { ISL_STATUS = 1, ISL_ROSTER, ISL_YIELD, ISL_FULL, ISL_ARRIVE, ISL_JOIN, ISL_FIRST_STATE, ISL_MAIL, ISL_LEAVE };

typedef struct {
	uint8_t kind;
	uint32_t number;          /* a choice, a term, max members, a sequence or a reason */
	uint32_t clock;           /* FIRST_STATE */
	uint8_t channel;          /* MAIL */
	isl_address address;      /* STATUS */
	isl_player player;        /* JOIN */
	isl_bytes data;           /* FIRST_STATE, MAIL */
	const isl_roster *roster; /* ROSTER */
} isl_control;

/* An IPv6 address is read as "none". */
isl_address isl_get_address(isl_reader *r);
void isl_put_address(isl_writer *w, isl_address address);
isl_reason isl_get_reason(isl_reader *r);

bool isl_is_signal(isl_bytes datagram);
/* Of another version's signal, unless it is a REFUSE, only the header is read. */
bool isl_parse_signal(isl_bytes datagram, isl_signal *signal);
void isl_put_signal(isl_writer *w, const isl_signal *signal);
bool isl_get_listed(isl_reader *r, isl_listed *member);
void isl_put_listed(isl_writer *w, const isl_listed *member);

/* Checks every frame, so that a packet is taken whole or not at all. */
bool isl_parse_packet(isl_bytes datagram, isl_packet *packet);
bool isl_next_frame(isl_reader *frames, isl_frame *frame);
isl_packet_writer isl_begin_packet(isl_writer w, uint32_t token, uint32_t number);
/* Returns false, and writes nothing, if the frame does not fit. */
bool isl_put_frame(isl_packet_writer *p, const isl_frame *frame);
isl_bytes isl_end_packet(isl_packet_writer *p);

/* A ROSTER's seats are stored in `roster`. */
bool isl_parse_control(isl_bytes entry, isl_control *control, isl_roster *roster);
void isl_put_control(isl_writer *w, const isl_control *control);
/* The index of a member's seat, or -1. */
int isl_find_seat(const isl_roster *roster, isl_id id);

#endif
