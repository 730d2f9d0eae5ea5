/* What a mesh keeps for bundles (docs/bundles.md). On a radio it is frames that count, and a full mesh needs more of them than
 * a crowded channel holds. The room then sends its states once, to a carrier, which sends each member the newest of all. */
#ifndef ISL_MESH_CARRIER_H
#define ISL_MESH_CARRIER_H

#include "link.h"

typedef enum {
	ISL_STRAIGHT, /* nobody carries */
	ISL_CARRIED,  /* another does, or did a moment ago */
	ISL_CARRYING,
	ISL_CEASING /* it carries on for a moment, and tells the others to go straight */
} isl_role;

/* The question whether a silent carrier has failed (mesh_takeover.c). It is zero while there is none. */
typedef struct {
	isl_id witness;
	uint32_t packet; /* that asked it */
	isl_ms asked_at;
	isl_ms witnessed_at; /* when it was found to have answered, or 0 */
} isl_carrier_doubt;

/* Counts the states, and the rounds of values, that this member gets. */
typedef struct {
	int64_t count, per_second;
	isl_ms since;
} isl_load_meter;

/* This member's part in bundling. */
typedef struct {
	isl_role role;
	isl_ms since; /* when the role began */
	isl_ms pace;  /* the time for one round of bundles */
	/* A time-out after the role last changed. Until then links may be as quiet as they are in bundles. */
	isl_ms bundled_until;

	/* While carried. */
	isl_id carrier;
	isl_ms carrier_lost_at; /* when its link ended, or 0 */
	isl_ms excused_at;      /* the end of the first outage since it was last heard */
	isl_carrier_doubt doubt;

	isl_ms review_at; /* a member that is polled often looks no sooner than this, or every dip in the queue would count */
	isl_ms full_since; /* while straight: since when the air is full, or 0 */
	isl_ms sample_at;  /* and when it next measures the queue, if it is its turn to carry */
	isl_ms calm_since; /* while carrying: since when it would not be, or 0 */
	isl_ms calm_time;  /* how long that must last */
	isl_ms ceased_at;  /* when it last stopped for that reason; 0 before */

	int64_t start_load; /* while carrying: the straight load when it began, which did not fit */

	int bundlers; /* the peers that take bundles, as of the last poll */
	isl_load_meter load;
} isl_carriage;

/* A member's newest state, for a carrier to pass on. It does not own the body. */
typedef struct {
	isl_carried whole;
	uint64_t serial; /* says when it was kept, among all members' states */
	isl_ms until;    /* it is forgotten then: its short stamp must not pass for a new one much later */
} isl_kept;

/* A member's newest keyed values, for a carrier to pass on. */
typedef struct {
	isl_table table;
	uint64_t newest; /* the highest serial */
} isl_kept_values;

/* What a slot of the mesh has only while keyed values are on. */
typedef struct {
	isl_link_values link;
	isl_kept_values kept;
	isl_us counted; /* the stamp of the last round that was counted as load */
} isl_peer_values;

/* What a carrier holds from one member and for it. */
typedef struct {
	isl_kept kept;
	uint64_t served; /* it has been sent every state up to this serial */
	isl_ms served_at;
	isl_ms whole_until;   /* until then it gets whole states */
	isl_ms carried_until; /* until then it counts as served by the carrier, having been heard through it */
	isl_chain posted;     /* POSTED frames, in the incoming pool */
} isl_cargo;

/* Follows this member's own states, word by word. */
typedef struct {
	uint32_t changed_at[ISL_MAX_WORDS]; /* the clock of the first state with the word as it is now */
	uint8_t body[ISL_MAX_STATE_BODY];   /* of the last */
} isl_steadiness;

/* It leaves room, on any path and under any seal, for the start of a BUNDLE or a REFRESH. */
enum { ISL_POST_BAG_SIZE = ISL_SEALED_FRAMES - 8 };

/* What waits to go to the carrier. */
typedef struct {
	isl_builder bag; /* of POST frames, in `frames` */
	isl_ms bag_at;   /* when it must go; only while it is not empty */
	uint8_t frames[ISL_SEALED_FRAMES];

	bool refresh_waits;
	isl_ms refresh_at; /* no REFRESH goes before */

	isl_kept own;
	isl_steadiness steadiness;
	bool state_waits;
	isl_ms state_at; /* when `own` goes; only while it waits */
	isl_ms state_sent_at;

	isl_kept_values values;
	isl_ms values_at;     /* when the next may go */
	uint64_t values_sent; /* the carrier has been sent all up to this serial */
} isl_posts;

/* The carrier's place in its round. */
typedef struct {
	uint64_t serial; /* of the state that was kept last */
	size_t turn;     /* the slot that was served last */
} isl_rounds;

/* Says when a carrier sends its next slice of bundles (mesh_pace.c). One takes only a few milliseconds. */
typedef struct {
	isl_id answerer; /* whose ack is awaited, or 0 */
	uint32_t packet; /* that asked for it */
	isl_us sent_at, next_at;
	isl_us interval; /* between slices, smoothed */
	isl_us pause_owed;    /* what was too short for the clock to time */
	int64_t datagrams;    /* in the last slice */
	isl_us datagram_time; /* the air that one takes, smoothed; 0 until a prompt carrier has timed a prompt member */
} isl_pacer;

#endif
