/* Signals, packets and controls, from bytes to values and back (docs/wire-format.md).
 * Parsed values point into the bytes that they came from. */
#ifndef ISL_WIRE_H
#define ISL_WIRE_H

#include "protocol.h"
#include "values.h"

enum {
	ISL_MAX_DATAGRAM = 1200,
	ISL_MAX_OWN_DATAGRAM = 1168, /* leaves space to wrap a datagram for a detour */
	ISL_MAGIC = 0x4C5349,
	ISL_ID_SIZE = 4,
	ISL_KEY_SIZE = 6,
	ISL_PADDED_SIGNAL = 128,
	ISL_CHALLENGE_SIZE = 15,
	ISL_PACKET_HEADER = 6,
	ISL_MAX_FRAMES = ISL_MAX_OWN_DATAGRAM - ISL_PACKET_HEADER, /* in a packet that holds nothing else */
	ISL_DETOUR_OVERHEAD = ISL_PACKET_HEADER + 1 + 4,           /* a header, a type and an id */
	ISL_ACK_SPAN = 64,                                         /* packets before its largest that an ACK covers */
	ISL_MAX_SEGMENT = 1140,
	ISL_MAX_CONTROL = 2048,
	ISL_MAX_GAME_TEXT = 64,
	ISL_MAIL_OVERHEAD = 6,
	ISL_MAX_ENTRY = ISL_MAX_MESSAGE + ISL_MAIL_OVERHEAD,
	ISL_MAX_STATE_BODY = ISL_STATE_SIZE + ISL_MAX_EXTRA
};

/* A token in the low 24 bits, and a first packet number in the next 24. */
typedef uint64_t isl_key;

static inline uint32_t isl_token(isl_key key) { return (uint32_t)key & 0xFFFFFFU; }
static inline uint32_t isl_first_number(isl_key key) { return (uint32_t)(key >> 24); }
/* No length, which has 11 bits, may turn the token into the magic. */
static inline bool isl_valid_key(isl_key key) { return isl_token(key) != 0 && isl_token(key) >> 11 != ISL_MAGIC >> 11; }

typedef enum { ISL_NO_REASON, ISL_LEFT, ISL_TIMED_OUT, ISL_OVERFLOW, ISL_ROOM_FULL, ISL_BROKEN, ISL_REPLACED, ISL_REMOVED } isl_reason;

enum { ISL_REFUSE, ISL_HELLO, ISL_PROBE, ISL_INFO, ISL_CHALLENGE, ISL_RESPONSE, ISL_AIR, ISL_FACTS, ISL_SEALED_HELLO, ISL_SEALED_SIGNAL };
enum { ISL_ASK_FACTS = 254, ISL_ASK_AIR }; /* the indexes with which a PROBE asks for those in place of an INFO */
enum { ISL_REFUSED_VERSION = 1, ISL_REFUSED_FINGERPRINT, ISL_REFUSED_PASSWORD, ISL_REFUSED_GUESSING };

/* These stand for the game in whatever a member of a private room sends in the open. */
#define ISL_PRIVATE_FINGERPRINT 0xEF2437E817BF586EU
#define ISL_PRIVATE_TEXT "isle-lan private room"

enum {
	ISL_TAG_SIZE = 16, /* what sealing adds to a packet */
	ISL_SHARE_SIZE = 32,
	ISL_SEALED_HELLO_SIZE = ISL_PADDED_SIGNAL + ISL_SHARE_SIZE + ISL_TAG_SIZE,
	/* The space for frames in a sealed packet on any path: it must fit a far detour, whose first wrapping is sealed too. */
	ISL_SEALED_FRAMES = ISL_MAX_FRAMES - ISL_DETOUR_OVERHEAD - 2 * ISL_TAG_SIZE
};

/* A HELLO with the password exchange, which covers all of it. */
typedef struct {
	uint8_t data[ISL_PADDED_SIGNAL - 5]; /* the HELLO from its key on */
	uint8_t share[ISL_SHARE_SIZE];
	uint8_t tag[ISL_TAG_SIZE]; /* zeros until its sender has taken a share */
} isl_sealed_hello;

/* The skills that a HELLO can announce. This peer has the first, and the second if its program asks. */
enum { ISL_KEEPS_FACTS = 1, ISL_TAKES_LATEST = 2, ISL_CHECKS_IDENTITY = 4, ISL_ALL_SKILLS = ISL_KEEPS_FACTS | ISL_TAKES_LATEST | ISL_CHECKS_IDENTITY };

enum {
	ISL_MIN_TIMEOUT = 2000,
	ISL_MAX_TIMEOUT = 60000,
	ISL_MAX_VALUES_SIZE = 2 * ISL_MAX_ROOM_VALUES + ISL_MAX_ROOM_VALUES_TEXT,
	ISL_MAX_FACTS_ENTRY = 12 + ISL_MAX_VALUES_SIZE, /* without a door */
	ISL_PASS_SIZE = ISL_ID_SIZE + 16,               /* an id, and the start of an identity or zeros */
	ISL_MAX_REMOVED = 32,
	ISL_TIME_SIZE = 6,
	ISL_TIMES_SIZE = 2 * ISL_TIME_SIZE
};

/* Orders a room's facts. It is zero for a room that has none. */
typedef struct {
	uint32_t number;
	isl_id author;
} isl_edition;

static inline bool isl_is_later(isl_edition a, isl_edition b) { return a.number == b.number ? a.author > b.author : a.number > b.number; }
static inline bool isl_same_edition(isl_edition a, isl_edition b) { return a.number == b.number && a.author == b.author; }

/* The most that a door with so many passes adds to the facts. */
#define ISL_DOOR_SIZE(passes) (3 + (size_t)(passes)*ISL_PASS_SIZE + (size_t)ISL_MAX_REMOVED * ISL_ID_SIZE)

/* Who may not be in a room. Both lists are as on the wire, oldest first. */
typedef struct {
	bool locked;
	isl_bytes passes; /* of those who may be in while it is locked */
	isl_bytes removed;
} isl_door;

/* A door with lists of its own. */
typedef struct {
	bool locked;
	uint16_t passes_size, removed_size;
	uint8_t passes[ISL_MAX_MEMBERS * ISL_PASS_SIZE], removed[ISL_MAX_REMOVED * ISL_ID_SIZE];
} isl_kept_door;

static inline isl_door isl_door_of(const isl_kept_door *kept) { return (isl_door){kept->locked, {kept->passes, kept->passes_size}, {kept->removed, kept->removed_size}}; }

/* Why a member gets no seat, unless the room is full. */
typedef enum { ISL_NO_BAR, ISL_BAR_LOCKED, ISL_BAR_REMOVED } isl_bar;

/* What the members know of their room beside its roster (docs/room-facts.md). */
typedef struct {
	isl_edition edition;
	uint16_t timeout; /* 0 for the usual */
	uint8_t count;
	isl_bytes values; /* for each, its key and its value as two texts */
	isl_door door;
} isl_facts;

/* Facts with values of their own, and no door. */
typedef struct {
	isl_edition edition;
	uint16_t timeout, size;
	uint8_t count;
	uint8_t values[ISL_MAX_VALUES_SIZE];
} isl_kept_facts;

static inline isl_facts isl_facts_of(const isl_kept_facts *kept)
{
	return (isl_facts){.edition = kept->edition, .timeout = kept->timeout, .count = kept->count, .values = {kept->values, kept->size}};
}

/* The body of an ASK TIME, and of the TIME that answers it. */
typedef struct {
	isl_us asked; /* when the question left, on the asker's own clock */
	isl_us room;  /* the room's time; in a question, the least that it can be */
} isl_times;

typedef struct {
	uint8_t bits[32];
} isl_channel_set;

static inline void isl_add_channel(isl_channel_set *set, uint8_t channel) { set->bits[channel / 8] |= (uint8_t)(1U << channel % 8); }
static inline bool isl_has_channel(const isl_channel_set *set, uint8_t channel) { return set->bits[channel / 8] >> channel % 8 & 1; }

/* A fingerprint, and the start of the text that it is the hash of, which may hold any bytes. */
typedef struct {
	bool known;
	uint64_t fingerprint;
	isl_bytes text;
} isl_needed_game;

/* How a member finds the network. */
typedef struct {
	bool full;
	isl_id carrier; /* 0 while states go straight */
	uint16_t pace;  /* the carrier's */
} isl_air_report;

typedef struct {
	uint8_t version, kind;
	isl_key key;
	uint32_t nonce; /* CHALLENGE, RESPONSE */
	uint8_t first;  /* PROBE, INFO */
	bool wired;     /* HELLO, AIR */
	uint8_t cause;  /* REFUSE */
	isl_needed_game needed;
	isl_facts facts;
	isl_air_report air;
	uint64_t count;   /* SEALED SIGNAL */
	isl_bytes sealed; /* its sealed part, or the share and the tag of a SEALED HELLO, which has a HELLO's fields too */
	/* HELLO, INFO */
	isl_id from;
	uint64_t fingerprint;
	isl_room_name room;
	/* HELLO */
	isl_key echo;
	isl_id to;
	bool guest, nudges, polled_nudges, grants, far_detours, bundles;
	uint8_t lanes, skills;
	uint16_t window;
	uint32_t max_message;
	isl_channel_set channels;
	/* INFO */
	isl_id host;
	uint8_t max_members, total;
	isl_bytes members; /* for isl_get_info_member */
} isl_signal;

/* A member as INFO lists it. */
typedef struct {
	isl_id id;
	isl_player player;
	isl_address address;
} isl_info_member;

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
	ISL_FRAME_FORWARDED,
	ISL_FRAME_STEADY_STATE,
	ISL_FRAME_NUDGE,
	ISL_FRAME_LANE, /* only on the wire: as a value it is a PART, a MESSAGE or a CONTROL with a lane */
	ISL_FRAME_CARRY,
	ISL_FRAME_BUNDLE,
	ISL_FRAME_POST,
	ISL_FRAME_POSTED,
	ISL_FRAME_REFRESH,
	ISL_FRAME_LATEST,
	ISL_FRAME_DUE,
	ISL_FRAME_RECEIPT,
	ISL_FRAME_CARRIED_LATEST,
	ISL_FRAME_ASK_TIME,
	ISL_FRAME_TIME
};

enum {
	ISL_MAX_NEXT = 255, /* milliseconds ahead that a STEADY STATE or a DUE can promise */
	ISL_OVERDUE = 1     /* in a RECEIPT's flags */
};

/* The lanes that this peer has. A member that announces none has only the first. */
enum { ISL_MAIN_LANE, ISL_MEMBERSHIP_LANE, ISL_LANES };

static inline bool isl_has_lanes(const isl_signal *hello) { return hello->lanes > ISL_MEMBERSHIP_LANE; }

/* Credit counts the bytes of a stream outside its membership lane. */
enum {
	ISL_CREDIT_WINDOW = 2 << 20,  /* what a sender may use before any CREDIT has come */
	ISL_LEAVING_CREDIT = 4 << 20, /* how much more once it has queued its LEAVE */
	ISL_ENTRY_COST = 64           /* added for each entry */
};

typedef struct {
	uint8_t type;
	bool wants_ack;
	uint8_t lane;     /* segments */
	bool final;       /* CLOSE: its sender has left the room */
	uint8_t lead;     /* the byte before the number: a STEADY STATE's next, or a RECEIPT's flags */
	uint32_t number;  /* an ack's largest, a sequence, a segment number, a reason, a member, a pace, or a DUE's next */
	uint32_t clock;   /* states */
	uint64_t missing; /* ACK, RECEIPT */
	isl_bytes data;
} isl_frame;

/* What starts every datagram on a link. Only that link can say what the bytes after it mean. */
typedef struct {
	uint32_t token, number;
} isl_header;

/* Writes the frames of one packet. */
typedef struct {
	isl_writer w;
	size_t last; /* where the last frame starts */
} isl_builder;

/* A state is bytes here. Only the room reads them as the game's fields. */
typedef struct {
	uint32_t sequence, clock;
	isl_bytes body;
} isl_state;

/* A set of a state's words. */
typedef uint64_t isl_words;

#define ISL_ALL_WORDS (~(isl_words)0)

static inline bool isl_has_word(isl_words words, size_t index) { return words >> index & 1; }

enum {
	ISL_MAX_WORDS = ISL_MAX_STATE_BODY / 4 + 1,
	ISL_STEADY_TIME = 2000,                           /* for which a word must have been the same, by its sender's clock, to be left out */
	ISL_MAX_CARRIED = 4 + 6 + 8 + ISL_MAX_STATE_BODY /* an id, the stamp and the size, the steady words, and all words */
};

/* A state on its way through a carrier. */
typedef struct {
	uint32_t sequence, clock; /* of which 16 and 24 bits travel */
	uint8_t size;             /* of the whole body */
	isl_words steady;
	isl_bytes data; /* the body: whole in a CARRY, and without the steady words in a BUNDLE */
} isl_carried;

/* Every contact keeps a roster of these, so the address is spelt out: an isl_address would bring its padding. */
typedef struct {
	isl_id id;
	uint32_t ip;
	uint16_t port;
	bool guest;
} isl_seat;

static inline isl_address isl_seat_address(const isl_seat *seat) { return (isl_address){seat->ip, seat->port}; }

static inline void isl_set_seat_address(isl_seat *seat, isl_address address)
{
	seat->ip = address.ip;
	seat->port = address.port;
}

typedef struct {
	uint32_t term, served, present;
	uint8_t max_members, count;
	isl_seat seats[ISL_MAX_MEMBERS];
} isl_roster;

enum {
	ISL_CONTROL_STATUS = 1,
	ISL_CONTROL_ROSTER,
	ISL_CONTROL_YIELD,
	ISL_CONTROL_FULL,
	ISL_CONTROL_ARRIVE,
	ISL_CONTROL_JOIN,
	ISL_CONTROL_STATE,
	ISL_CONTROL_MAIL,
	ISL_CONTROL_LEAVE,
	ISL_CONTROL_CREDIT,
	ISL_CONTROL_LATEST,
	ISL_CONTROL_FACTS,
	ISL_CONTROL_CLOCK
};

typedef struct {
	uint8_t kind;
	uint32_t number;          /* a choice, a term, max members, a sequence, a reason or a limit */
	uint32_t clock;           /* STATE */
	uint8_t channel;          /* MAIL */
	isl_bar bar;              /* FULL */
	isl_address address;      /* STATUS */
	isl_player player;        /* JOIN */
	isl_bytes data;           /* STATE, MAIL, LATEST */
	const isl_roster *roster; /* ROSTER */
	isl_facts facts;          /* FACTS */
	isl_us time;              /* CLOCK */
} isl_control;

/* wire.c */
/* An IPv6 address is read as "none". */
isl_address isl_get_address(isl_reader *r);
void isl_put_address(isl_writer *w, isl_address address);
isl_reason isl_get_reason(isl_reader *r);

/* wire_door.c */
/* A malformed one sets the reader's `bad`. No bytes are a door that bars nobody. */
isl_door isl_get_door(isl_reader *r);
void isl_put_door(isl_writer *w, const isl_door *door);
void isl_keep_door(isl_kept_door *kept, const isl_door *door);
/* Where an id is among the passes or the removed, or their size if it is not. */
size_t isl_find_listed(isl_bytes list, size_t size_of_each, isl_id id);
isl_bar isl_door_bars(const isl_door *door, isl_id id);
static inline bool isl_has_pass(const isl_door *door, isl_id id) { return isl_find_listed(door->passes, ISL_PASS_SIZE, id) < door->passes.size; }
static inline bool isl_is_removed(const isl_door *door, isl_id id) { return isl_find_listed(door->removed, ISL_ID_SIZE, id) < door->removed.size; }

static inline isl_id isl_listed_at(isl_bytes list, size_t at)
{
	isl_reader r = isl_read(isl_span(list.data + at, ISL_ID_SIZE));
	return isl_get32(&r);
}

/* wire_facts.c */
/* Malformed ones set the reader's `bad`. */
isl_facts isl_get_facts(isl_reader *r);
void isl_put_facts(isl_writer *w, const isl_facts *facts);
/* The facts must be well formed, and not those of `kept` itself. */
void isl_keep_facts(isl_kept_facts *kept, const isl_facts *facts);

/* wire_clock.c */
isl_us isl_get_time(isl_reader *r);
void isl_put_time(isl_writer *w, isl_us time);
/* Reads the data of a frame that has been checked. */
isl_times isl_read_times(isl_bytes data);
/* The buffer holds ISL_TIMES_SIZE bytes. */
isl_bytes isl_make_times(uint8_t *buffer, isl_times times);

/* wire_signal.c */
bool isl_is_signal(isl_bytes datagram);
/* Of another version's signal, unless it is a REFUSE, only the header is read. */
bool isl_parse_signal(isl_bytes datagram, isl_signal *signal);
void isl_put_signal(isl_writer *w, const isl_signal *signal);
bool isl_get_info_member(isl_reader *r, isl_info_member *member);
void isl_put_info_member(isl_writer *w, const isl_info_member *member);

/* wire_sealed.c */
/* The datagram has been parsed as a SEALED HELLO. */
void isl_read_sealed_hello(isl_sealed_hello *hello, isl_bytes datagram);
/* Its share and its tag are zeros. */
void isl_make_sealed_hello(isl_sealed_hello *sealed, const isl_signal *hello);
void isl_put_sealed_hello(isl_writer *w, const isl_sealed_hello *hello);
/* Whether each is for the other's sender, and echoes its key. */
bool isl_answers(const isl_sealed_hello *a, const isl_sealed_hello *b);
bool isl_same_but_for_tag(const isl_sealed_hello *a, const isl_sealed_hello *b);
bool isl_has_tag(const isl_sealed_hello *hello);

/* wire_packet.c */
/* Cuts a packet into its header and its body, which it does not read. */
bool isl_parse_header(isl_bytes datagram, isl_header *header, isl_bytes *body);
void isl_put_header(isl_writer *w, isl_header header, size_t body_size);
void isl_put_packet(isl_writer *w, isl_header header, isl_bytes body);

/* wire_frames.c */
/* Checks every frame of a body, so that a packet is taken whole or not at all. */
bool isl_parse_frames(isl_bytes body, isl_reader *frames);
bool isl_next_frame(isl_reader *frames, isl_frame *frame);
/* The buffer holds `budget` bytes, and all frames together stay within them. */
isl_builder isl_begin_frames(uint8_t *buffer, size_t budget);
/* Returns false, and writes nothing, if the frame does not fit. */
bool isl_put_frame(isl_builder *b, const isl_frame *frame);
/* Appends to the last frame's body. Returns false, and writes nothing, if that does not fit. */
bool isl_extend_frame(isl_builder *b, isl_bytes more);
/* Adds a value to a LATEST, or with an origin to a CARRIED LATEST. Values with one stamp share a frame.
 * Returns false, and writes nothing, if it does not fit. */
bool isl_put_latest(isl_builder *b, isl_id origin, const isl_latest *value);
/* Sets that bit in the last frame. */
void isl_ask_for_ack(isl_builder *b);
/* The frames so far, in the form that more can follow. */
static inline isl_bytes isl_unfinished_frames(const isl_builder *b) { return isl_written(&b->w); }
/* Goes on after `size` such bytes in the buffer. At least one frame must be put. */
isl_builder isl_resume_frames(uint8_t *buffer, size_t budget, size_t size);
/* The size that isl_end_frames would give now. */
size_t isl_frames_size(const isl_builder *b);
isl_bytes isl_end_frames(isl_builder *b);
/* The most stream data that fits in a budget beside a full ACK. */
uint16_t isl_largest_segment(size_t budget);

/* wire_bodies.c */
/* Fills in a frame whose type is set, or says that its body is malformed. */
bool isl_parse_body(isl_bytes body, isl_frame *frame);
/* The type that a frame has on the wire. */
static inline uint8_t isl_wire_type(const isl_frame *frame) { return frame->lane == ISL_MAIN_LANE ? frame->type : (uint8_t)ISL_FRAME_LANE; }
size_t isl_body_size(const isl_frame *frame);
void isl_put_body(isl_writer *w, const isl_frame *frame);

/* wire_latest.c */
/* The values of a batch that are yet to be read. */
typedef struct {
	isl_us stamp;
	isl_reader unread;
} isl_batch;

isl_batch isl_read_batch(isl_bytes bytes);
bool isl_next_value(isl_batch *batch, isl_latest *value);
bool isl_check_batch(isl_bytes bytes);
/* What a value takes in a batch. */
size_t isl_value_size(const isl_latest *value);
void isl_put_value(isl_writer *w, const isl_latest *value);

/* wire_carried.c */
/* Leaves only the words that a body of the given size has. */
isl_words isl_words_within(isl_words words, size_t size);
/* The words in which two bodies differ: all, if their sizes do. */
isl_words isl_changed_words(isl_bytes a, isl_bytes b);
/* Gives the sequence its high bits. It may come out before `last`. */
uint32_t isl_complete_sequence(const isl_carried *carried, uint32_t last);
/* Makes it whole, in a buffer of ISL_MAX_STATE_BODY if need be. False if `last` is too old to have the words that are left out. */
bool isl_complete_carried(const isl_carried *carried, isl_state last, uint8_t *buffer, isl_state *state);
/* The head is all but the data. */
void isl_get_carried_head(isl_reader *r, isl_carried *carried);
void isl_put_carried_head(isl_writer *w, const isl_carried *carried);
size_t isl_unsteady_size(const isl_carried *carried);
void isl_put_unsteady(isl_writer *w, const isl_carried *whole);

/* wire_bundle.c: each buffer holds ISL_MAX_CARRIED bytes. */
bool isl_parse_carry(isl_bytes body, isl_carried *carried);
isl_bytes isl_make_carry(uint8_t *buffer, const isl_carried *whole);
/* Takes the next state off a BUNDLE's data. */
bool isl_next_bundled(isl_reader *states, isl_id *from, isl_carried *carried);
bool isl_check_bundled(isl_bytes states);
/* One state of a BUNDLE's data, without its steady words. */
isl_bytes isl_make_bundled(uint8_t *buffer, isl_id from, const isl_carried *whole);

/* wire_control.c */
/* A ROSTER's seats are stored in `roster`. */
bool isl_parse_control(isl_bytes entry, isl_control *control, isl_roster *roster);
void isl_put_control(isl_writer *w, const isl_control *control);
/* The index of a member's seat, or -1. */
int isl_find_seat(const isl_roster *roster, isl_id id);
static inline bool isl_has_seat(const isl_roster *roster, isl_id id) { return isl_find_seat(roster, id) >= 0; }

#endif
