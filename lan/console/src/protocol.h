/* Names, limits and the game's bodies: the counterpart of the Go package protocol. */
#ifndef ISL_PROTOCOL_H
#define ISL_PROTOCOL_H

#include "bytes.h"

enum {
	ISL_VERSION = 1,
	ISL_MIN_MEMBERS = 2,
	ISL_MAX_MEMBERS = 64,
	ISL_FIRST_PORT = 19970,
	ISL_PORTS = 10,
	ISL_MAX_ROOM_NAME = 48,
	ISL_MAX_PLAYER_NAME = 19,
	ISL_ACTORS = 5,
	ISL_PLAYER_SIZE = 21,
	ISL_STATE_SIZE = 43,
	ISL_MAX_EXTRA = 200,
	ISL_MAX_MESSAGE = 8192,
	ISL_GAME_CHANNEL = 240,
	ISL_TIMEOUT = 5000, /* unless the room has another */
	ISL_MAX_ROOM_VALUES = 8,
	ISL_MAX_ROOM_KEY = 16,
	ISL_MAX_ROOM_VALUE = 64,
	ISL_MAX_ROOM_VALUES_TEXT = 256 /* all keys and values together */
};

typedef uint32_t isl_id;

/* Milliseconds on a clock that never steps. It starts above 0, so 0 can mean "never". */
typedef int64_t isl_ms;
typedef int64_t isl_us;

static inline isl_us isl_micros(isl_ms ms) { return ms * 1000; }
static inline isl_ms isl_nearest_millis(isl_us us) { return (us + 500) / 1000; }

/* IPv4, in host order. Port 0 is "none". */
typedef struct {
	uint32_t ip;
	uint16_t port;
} isl_address;

#define ISL_NO_ADDRESS ((isl_address){0, 0})

typedef enum {
	ISL_VALID,
	ISL_BAD_LENGTH,
	ISL_BAD_ACTOR,
	ISL_BAD_NAME,
	ISL_BAD_VEHICLE,
	ISL_BAD_FLOAT,
	ISL_BAD_EXTRA,
	ISL_NAME_EMPTY,
	ISL_NAME_LONG,
	ISL_NAME_ENCODING,
	ISL_NAME_CONTROL
} isl_fault;

typedef struct {
	char text[ISL_MAX_ROOM_NAME + 1];
} isl_room_name;

/* Actor 0 means no JOIN yet. The name is padded with NUL. */
typedef struct {
	uint8_t actor;
	char name[ISL_MAX_PLAYER_NAME + 1];
} isl_player;

static inline bool isl_valid_id(isl_id id) { return id != 0 && id < 0xFFFFFFFEU; }
static inline bool isl_is_loopback(uint32_t ip) { return ip >> 24 == 127; }
static inline bool isl_same_address(isl_address a, isl_address b) { return a.ip == b.ip && a.port == b.port; }
static inline bool isl_same_room(const isl_room_name *a, const isl_room_name *b) { return strcmp(a->text, b->text) == 0; }
static inline isl_ms isl_min(isl_ms a, isl_ms b) { return a < b ? a : b; }
static inline isl_ms isl_max(isl_ms a, isl_ms b) { return a > b ? a : b; }
static inline isl_ms isl_distance(isl_ms a, isl_ms b) { return a > b ? a - b : b - a; }
static inline uint8_t isl_lower(uint8_t c) { return c >= 'A' && c <= 'Z' ? (uint8_t)(c + 'a' - 'A') : c; }

/* Whether a comes after b on a counter that wraps. */
static inline bool isl_after(uint32_t a, uint32_t b) { return a - b - 1 < 0x7FFFFFFFU; }

/* Trims and folds what a user typed. */
isl_fault isl_parse_room_name(isl_bytes text, isl_room_name *name);
isl_fault isl_check_player_name(isl_bytes text);
bool isl_valid_room_value(isl_bytes key, isl_bytes value);
/* Reads a UTF-8 character. Gives ISL_NOT_A_CHARACTER or more for bytes that are none. */
enum { ISL_NOT_A_CHARACTER = 0x110000 };
uint32_t isl_next_character(isl_reader *r);
/* Reads a UTF-8 character, or one byte that is none. Gives ? unless it is printable ASCII or the end. */
uint8_t isl_next_ascii(isl_reader *r);
isl_fault isl_parse_player(isl_bytes body, isl_player *player);
void isl_put_player(isl_writer *w, const isl_player *player);
/* Checks a state and its extra bytes. */
isl_fault isl_check_state(isl_bytes body);
/* Reads a.b.c.d or a.b.c.d:port. */
bool isl_parse_address(const char *text, isl_address *address);

#endif
