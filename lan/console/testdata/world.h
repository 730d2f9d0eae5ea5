/* A LAN of consoles in virtual time. Each runs a game that checks the promises on every message that it gets. */
#ifndef WORLD_H
#define WORLD_H

#include "check.h"
#include "isle_lan.h"
#include "platform_sim.h"

enum { SEND_BUFFER = 250, LARGE_DATAGRAM = 700 };
enum { MAX_CONSOLES = 32, MAX_SEEN = 512, NUMBERED = 9, MAIL = 8, HEADER = 14, NUMBERED_SIZE = HEADER + 4, SMALL_MESSAGE = 32 };

#define STRANGER 0xAC100001U /* an address whose traffic the world counts */
#define TO_ALL 0U
#define TO_HOST 0xFFFFFFFFU

/* What one game knows of one member. */
typedef struct {
	isl_id id;
	bool present, counting;
	uint32_t number, sequence, messages, leaves;
	int64_t moved_at; /* when its last state was first sent */
	unsigned repeats; /* of that state */
} sighting;

typedef struct {
	sim_machine machine;
	isle_lan *lan;
	int64_t frame, next_poll;
	bool walks;         /* it sends states */
	bool stands;        /* which are all the same */
	bool wired;         /* its end of a datagram's way does not cross the radio channel */
	bool lacks_bundles; /* the world takes that flag out of the HELLOs from and to it */
	bool lacks_skills;  /* likewise */
	bool lacks_nudges;  /* likewise */
	int64_t moved_at;
	unsigned chatter; /* the percentage of frames in which it sends */
	int64_t state_pace, next_state;
	int64_t talk_pace, next_word; /* if not 0, it sends a small message to all that often */
	uint32_t sent;
	int64_t free_at[MAX_CONSOLES];   /* in microseconds: when its link to each has sent what waits */
	int64_t held_until[SEND_BUFFER]; /* a ring of the datagrams in its socket that wait for absent machines */
	size_t held_count;

	isl_id id, host;
	unsigned stays, hosts, leaves, mail;
	sighting seen[MAX_SEEN];
	size_t seen_count;
} console;

typedef struct {
	unsigned loss, duplication, reordering; /* percentages */
	unsigned delay;                         /* in milliseconds, beyond the usual 2 */
	size_t largest;                         /* if not 0, longer datagrams vanish */
	unsigned kbits;                         /* if not 0, the rate of each link, behind a queue of 200 ms */
	unsigned frame_micros;                  /* if not 0, all share one radio channel, on which a frame costs this beside its bytes */
	int64_t air_free_at;                    /* in microseconds: when that has sent what waits */
	bool holds_for_absent;                  /* as Linux does for 3 s, while it asks who has the address */
	const char *password;                   /* of each console that joins, or NULL */
	bool no_unicast, no_multicast, no_broadcast;
	bool cut[MAX_CONSOLES][MAX_CONSOLES];
	uint64_t datagrams, large_datagrams, bytes_to_stranger, datagrams_to_absent;
	void (*stranger_hears)(isl_address from, isl_bytes datagram);
	void (*group_hears)(isl_address from, isl_bytes datagram); /* what is multicast */
	void (*broadcast_hears)(isl_address from, isl_bytes datagram);
	void (*wiretap)(isl_address from, isl_address to, isl_bytes datagram); /* all that is sent */
	uint64_t allocations;                                       /* the world's own, for datagrams */
} network;

extern console consoles[MAX_CONSOLES];
extern network net;

unsigned below(unsigned limit);
void reset_world(uint64_t seed);
isle_lan *use(int n);
void join(int n);
void start(int n, unsigned capacity);
/* Starts 0 to count - 1, so that they are admitted in order. */
void start_room(int count, unsigned capacity);
/* It is polled every millisecond from now on, and says so. */
void make_prompt(int n);
void stop(int n);
void crash(int n);
void cut(int a, int b);
/* Leaves each of the listed consoles only its neighbours in the list. */
void chain(const int *list, int count);
void heal(void);
/* The radio channel carries nothing for a while, after what is waiting already. */
void outage(int64_t duration);
void run_for(int64_t duration);
/* Sends the next of a console's numbered messages to all. */
isle_lan_result send_numbered(int n, size_t size);
void send_numbered_or_give_up(int n, size_t size);
/* Sends the largest numbered messages until it is told to wait. */
void fill_buffers(int n);
/* Sends a message with nothing in it, and gives it up if it would have to wait. */
void send_or_give_up(int n, uint8_t type, isl_id target, size_t size);
isle_lan_result send_plain(int n, uint8_t type, isl_id target, size_t size);
sighting *sighting_of(int viewer, isl_id id);
isle_lan_status status_of(int n);
int count_seated(void);
/* Whether the seated have one host, which is one of them, and see exactly each other. */
bool whole(void);
bool becomes_whole(int seated, int64_t limit);

#endif
