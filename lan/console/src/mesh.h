/* Which links exist, and by what path: dials, handshakes, detours and the ends of links. It is the one way in
 * (mesh_receive.c) and out (mesh_transmit.c) for datagrams. No I/O and no clock, and it does not know what its links carry.
 *
 * A mesh never calls its owner. Only isl_mesh_receive, isl_mesh_tick and isl_mesh_tick_exchanges make reports, and after each
 * the owner calls isl_mesh_next until it has none. It may make any other call in between. */
#ifndef ISL_MESH_H
#define ISL_MESH_H

#include "limiter.h"
#include "link.h"
#include "mesh_carrier.h"
#include "seal.h"

enum {
	ISL_MAX_ADDRESSES = 4, /* for one member */
	ISL_MAX_SEEDS = 8,     /* that the owner names */
	ISL_MAX_ENDED_LINKS = 16,
	ISL_MAX_NESTING = 3 /* a packet, and the two that it carries on a far detour */
};

/* Which game a program is: the hash of a text of its choice, and the start of that text. It is zero for LEGO Island. */
typedef struct {
	uint64_t hash;
	uint8_t text_size, text[ISL_MAX_GAME_TEXT];
} isl_fingerprint;

/* What a program has chosen for its member. All zeros is LEGO Island, polled once a frame. */
typedef struct {
	isl_fingerprint fingerprint;
	bool has_channels; /* of its own, in place of the game's */
	isl_channel_set channels;
	bool prompt; /* see isl_strain */
	isl_key_limits keys;
	void *key_memory; /* isl_room_key_memory_size bytes, with the alignment of an int64_t */
} isl_program;

/* The member that a mesh acts for. Most of it goes into its HELLO. */
typedef struct {
	isl_id id;
	isl_room_name room;
	uint32_t max_message;
	isl_channel_set channels;
	isl_fingerprint fingerprint;
	bool wired; /* it is on a cable, and so the better carrier */
	isl_secret *secret; /* NULL in an open room. The mesh takes a copy, with a seed of its own */
	uint64_t (*random)(void);
	/* The socket. It must copy what it keeps. */
	void (*send)(void *user, isl_address to, isl_bytes datagram);
	void *user;
} isl_mesh_config;

/* How far the owner is in its stay. */
typedef enum {
	ISL_ENDED,   /* or not begun: a zeroed mesh has no links */
	ISL_JOINING, /* dials quickly, since a player is waiting, and refuses only some (mesh_refusal.c) */
	ISL_PLAYING, /* refuses other versions and fingerprints */
	ISL_LEAVING  /* opens no more links and answers no probe */
} isl_stage;

/* A way to a member: an address, or a detour through another member. */
typedef struct {
	isl_address address; /* none on a detour */
	isl_id via;          /* the member in between, or 0 */
	isl_id beyond;       /* the far end of the detour */
	bool posted;         /* it came in a POSTED, which is no path to take */
} isl_path;

/* The addresses that a member may have. The last proven one is first, and unused places are last. */
typedef struct {
	isl_address all[ISL_MAX_ADDRESSES];
} isl_address_list;

/* A handshake in progress. It is our own while we repeat our HELLO. A stranger's has a key and only ever answers, so an
 * unproven address gets no more than it sent. */
typedef struct {
	isl_key key;      /* ours, for the link that it may become */
	isl_ms key_until; /* an echo of it opens a link before this */

	isl_ms started_at, expires_at; /* it is our own from the one to the other */
	isl_ms first_tried_at;         /* the first round of HELLOs */
	isl_ms tried_at;               /* the last */
	isl_ms named_at;               /* the last sign of the member */
	isl_ms advertised_until;       /* discovery or a probe has lately named it */
	/* Set for a member that is known to be alive and in the room. Its silence is a fault, not a reason to found another room. */
	isl_ms answer_by;
	uint64_t fingerprint; /* the member's, if that is known to be another */
	unsigned tries;
	bool urgent; /* it is to a host, so it does not wait for its turn */

	/* Set once anything but an advertisement has named the member. Until then, a member that is playing sends its addresses
	 * only hellos_left more HELLOs, in turn. */
	bool vouched;
	uint8_t hellos_left, address_turn;
} isl_dial;

/* How a link's packets travel, and the search for a better way. */
typedef struct {
	isl_path path;
	uint32_t nonce;            /* of the open challenges; 0 while there is none */
	isl_ms addresses_tried_at; /* the last round of challenges to its addresses */
	isl_ms relays_tried_at;    /* and through other members */
	isl_ms challenged_at;      /* when a packet from an unknown address last drew one */
	isl_ms direct_until;       /* until then the direct path counts as lossy, not as cut */
} isl_route;

/* What a peer said of itself in the handshake. */
typedef struct {
	bool guest, far_detours, bundles, wired;
	uint8_t skills;
	uint32_t max_message;
	isl_channel_set channels;
} isl_hello;

/* One slot of the table: another member, with a link to it, or a dial, or both. The owner only reads it. */
typedef struct {
	isl_id id; /* 0 in a slot that was never used */
	uint8_t refusal; /* the isl_refusal_cause for which it will not link with the dial, or 0 */
	isl_address_list addresses;
	isl_reason close_reason; /* of its last link, while it has no new one */
	isl_dial dial;
	isl_ms ended_at;         /* when its last link ended, or 0 */
	bool has_left;           /* that link ended because the member left the room */
	uint8_t relay_turn;      /* the last slot tried as a detour to it */

	bool linked; /* the fields below count only while this is set */
	bool trusted;
	bool asked_direct; /* the ack that it is owed goes straight, as its packet came */
	isl_hello hello;
	isl_ms linked_at;
	isl_route route;
	isl_cargo cargo;
	isl_ms exempt_until; /* until then its link does without the carrier */
	isl_link link;
} isl_peer;

/* What it takes to answer the packets of an ended link with CLOSE. */
typedef struct {
	uint32_t token;   /* of what it receives */
	isl_header reply; /* of the next CLOSE */
	isl_reason reason;
	bool final;
	isl_ms until;
} isl_ended_link;

/* An address at which a member may be. It is probed whenever there is no link to it, so whoever starts first does not matter. */
typedef struct {
	isl_address address; /* port 0 stands for the usual ports */
	isl_key key;         /* of its probes, which an answer repeats */
	isl_id id;           /* who answered last */
	unsigned tries;      /* rounds of probes */
	uint8_t port_turn;   /* how many of the usual ports this round has had */
	isl_ms next_at;
	isl_ms silent_since; /* when it was added, or last had a member of this room */
	isl_ms up_until;     /* an answer shows until then that its machine is switched on */
} isl_seed;

/* Limits the probes to machines that may be switched off. */
typedef struct {
	isl_ms full_at; /* when the whole burst will be there again */
} isl_probe_budget;

/* A question about the room, which only the owner can answer. */
typedef struct {
	isl_address from;
	isl_key key;
	uint8_t first; /* the index of the first member asked for */
	uint16_t size; /* which the answer must not exceed */
} isl_probe;

/* A member that discovery or a seed has named. */
typedef struct {
	isl_id id;
	isl_address address;
	uint8_t max_members; /* of its room; 0 while it is not admitted */
} isl_sighting;

/* The causes of a REFUSE, and two that the fingerprint stands for. */
typedef enum { ISL_REFUSED_FOR_NO_PASSWORD = ISL_REFUSED_GUESSING + 1, ISL_REFUSED_FOR_ANY_PASSWORD } isl_refusal_cause;

typedef struct {
	uint8_t cause; /* an isl_refusal_cause */
	isl_needed_game needed;
} isl_refusal;

/* For one link, UP is the first report and DOWN the last. A link that the owner ends itself gets no DOWN. */
typedef enum {
	ISL_REPORT_UP,
	ISL_REPORT_MESSAGE, /* the next entry of the peer's stream */
	ISL_REPORT_CONTROL, /* likewise */
	ISL_REPORT_STATE,   /* the peer's newest */
	ISL_REPORT_CARRY,   /* a whole state of the peer's that may be stale, and that the owner hands back with isl_mesh_keep */
	ISL_REPORT_BUNDLED, /* one that came through a carrier: it must be completed, and may be stale */
	ISL_REPORT_LATEST,  /* a batch of the peer's values, some of which may be stale */
	ISL_REPORT_RELAYED, /* one that came through a carrier, or is for this member to carry */
	ISL_REPORT_ASKED,   /* an ASK TIME */
	ISL_REPORT_TIME,    /* the answer to one */
	ISL_REPORT_MOVED,   /* the peer has proven a new address */
	ISL_REPORT_DOWN,    /* its slot may already hold the link whose UP comes next */
	ISL_REPORT_PROBED,  /* isl_mesh_answer or isl_mesh_answer_facts replies */
	ISL_REPORT_SIGHTED, /* a seed has answered from this room; isl_mesh_discovered dials it */
	ISL_REPORT_REFUSED  /* a member will not link with this one */
} isl_report_kind;

/* Its bytes are valid until the next call of isl_mesh_next. */
typedef struct {
	isl_report_kind kind;
	isl_peer *peer; /* from UP to DOWN */
	union {
		isl_bytes entry; /* MESSAGE, CONTROL, LATEST, RELAYED */
		isl_state state;
		isl_carried carried; /* CARRY, BUNDLED */
		isl_times times;     /* ASKED, TIME */
		struct {
			isl_reason reason;
			bool disowned; /* the peer had given this member up: it timed the link out, or opened another in its place */
		} down;
		isl_probe probe;
		isl_sighting sighting;
		isl_refusal refusal;
	} of;
} isl_report;

/* The reports that do not come out of a packet being read. It has a place for each slot, since one tick can end every link. */
typedef struct {
	isl_report *waiting;
	size_t count, taken;
} isl_report_queue;

/* How senders share the socket of a game that polls slowly (mesh_flush.c). */
typedef struct {
	size_t bytes;       /* of the packets accepted since the last poll */
	isl_ms taken_until; /* the links take turns before this */
	unsigned turn;
} isl_ack_turns;

/* The watch for a radio that has stopped (mesh_outage.c). */
typedef struct {
	isl_ms heard_at;
	isl_id heard_last;
	/* The longest silences that were no outage, in the period that ends at period_end and in the one before. */
	isl_ms longest_gap, longest_before, period_end;
	bool holding;     /* the links send nothing */
	isl_ms probed_at; /* when the first probe left, or 0 */
	isl_ms probe_at;  /* when the next does */
	size_t probe_turn;
} isl_outage;

/* The rounds of HELLOs since anything was heard. */
typedef struct {
	unsigned rounds;
	isl_ms last_at;
} isl_unheard_dials;

/* A packet that its link has accepted, and isl_mesh_next has not finished. */
typedef struct {
	isl_peer *peer;
	isl_path from;
	size_t size;
} isl_reading;

typedef struct isl_sealing isl_sealing;

typedef struct {
	isl_mesh_config config;
	isl_stage stage;
	isl_ms now, ticked_at;

	isl_peer *peers;
	size_t slots;
	isl_id hub; /* see isl_mesh_set_hub */
	isl_ms expected_timeout; /* see mesh_expiry.c below */
	isl_id wanted[ISL_MAX_MEMBERS];
	size_t wanted_count;
	isl_seed seeds[2 * ISL_MAX_SEEDS]; /* one without a port adds the port that answers */
	size_t seed_count;
	isl_probe_budget probes;
	isl_ended_link ended[ISL_MAX_ENDED_LINKS]; /* a ring */
	size_t ended_count;
	isl_sealing *sealing; /* NULL in an open room (mesh_exchange.h) */
	uint32_t ignored;     /* the datagrams for a sealed link that did not open, or were repeats */
	isl_ack_turns turns;
	isl_limiter stranger_replies, member_replies;
	isl_unheard_dials unheard;
	isl_strain strain;
	isl_outage outage;

	isl_carriage carriage;
	isl_posts posts;
	isl_rounds rounds;
	isl_pacer pacer;
	isl_peer_values *values; /* one for each slot, or NULL while keyed values are off */

	isl_report_queue reports;
	isl_reading reading[ISL_MAX_NESTING + 1]; /* each is inside the one before, and the last may be a posted one */
	size_t nesting;
	isl_reader unread_bundle; /* the states of the innermost that are yet to be reported */

	size_t message_blocks;        /* how much of `outgoing` messages may fill */
	isl_pool outgoing, incoming;  /* which all links share */
	uint8_t entry[ISL_MAX_ENTRY]; /* the one being reported */
	/* A packet's frames go behind their header in `datagram`. Each wrapping for a detour makes that the `frames` of another
	 * packet, so two buffers do for any path. */
	uint8_t frames[ISL_MAX_DATAGRAM], datagram[ISL_MAX_DATAGRAM];
} isl_mesh;

/* The part of `message_blocks` that messages to one member alone leave to the others: the largest entry. */
enum { ISL_SHARED_BLOCKS = (ISL_MAX_ENTRY + ISL_BLOCK_DATA - 1) / ISL_BLOCK_DATA };

/* Whether the owner has begun its stay and is not leaving. */
static inline bool isl_mesh_active(const isl_mesh *mesh) { return mesh->stage == ISL_JOINING || mesh->stage == ISL_PLAYING; }
static inline bool isl_is_private(const isl_mesh *mesh) { return ISL_CAN_SEAL && mesh->sealing; }
/* A peer keeps its slot for as long as it is linked, so the owner can keep a table beside the mesh's. */
static inline size_t isl_mesh_slot_of(const isl_mesh *mesh, const isl_peer *peer) { return (size_t)(peer - mesh->peers); }
static inline isl_address isl_peer_address(const isl_peer *peer) { return peer->addresses.all[0]; }
static inline bool isl_has_skills(const isl_peer *peer, uint8_t skills) { return (peer->hello.skills & skills) == skills; }

/* mesh.c: `capacity` is the largest room. */
size_t isl_mesh_slots(unsigned capacity);
size_t isl_mesh_memory_size(unsigned capacity);
/* `mesh` must be zeroed, and `memory` needs the alignment of an int64_t. */
void isl_mesh_start(isl_mesh *mesh, isl_ms now, const isl_mesh_config *config, unsigned capacity, void *memory);
/* Takes all of it but the keys, before anything is sent. */
void isl_mesh_set_program(isl_mesh *mesh, const isl_program *program);
void isl_mesh_advance(isl_mesh *mesh, isl_ms now);
void isl_mesh_set_stage(isl_mesh *mesh, isl_stage stage);
/* Names the members that the owner counts on, in place of the last call's. Their slots are never given to others. */
void isl_mesh_want(isl_mesh *mesh, const isl_id *ids, size_t count);
/* Repeats the HELLOs and PROBEs that are due. */
void isl_mesh_tick_dials(isl_mesh *mesh);

/* mesh_receive.c */
/* The datagram must stay as it is until isl_mesh_next has no report. */
void isl_mesh_receive(isl_mesh *mesh, isl_address from, isl_bytes datagram);
/* A packet is read only as far as the next report, so what the owner does about one entry holds for those after it. */
bool isl_mesh_next(isl_mesh *mesh, isl_report *report);

/* mesh_handshake.c */
/* Does all of a poll's arithmetic for password exchanges: at most that of one, however many wait. */
void isl_mesh_tick_exchanges(isl_mesh *mesh);

/* mesh_flush.c */
/* Runs the links' timers: it ends some, marks what to resend, and searches for paths. A carrier sends its bundles.
 * Call it once the socket has been read. */
void isl_mesh_tick(isl_mesh *mesh);
/* Sends what the links have due. */
void isl_mesh_flush(isl_mesh *mesh);
/* Sends at once all that is unconfirmed on one link, as far as its window goes. */
void isl_mesh_resend_all(isl_mesh *mesh, isl_peer *peer);

/* mesh_peer.c */
/* Marks the peer as a member. It may then send large entries, and keeps its link against a HELLO in its name. */
void isl_mesh_trust(isl_peer *peer);
/* The best known address of a member, linked or not. */
isl_address isl_mesh_address_of(const isl_mesh *mesh, isl_id id);
/* Whether a message of this size fits in the memory for entries. Controls have a reserve beyond that. */
bool isl_mesh_has_space(const isl_mesh *mesh, size_t size);
/* Whether the member's link has lately ended because it left the room. */
bool isl_mesh_has_left(const isl_mesh *mesh, isl_id id);
/* Joins the pieces of a message or a control, and stores them once for any number of links. The caller releases it.
 * It is 0 if there is no memory, which breaks the links that it is queued on. */
isl_chain isl_mesh_make_entry(isl_mesh *mesh, uint8_t type, const isl_bytes *pieces, size_t count);
void isl_mesh_release_entry(isl_mesh *mesh, isl_chain entry);
void isl_mesh_queue(isl_peer *peer, isl_chain entry, isl_order order);
/* Has the link end as broken at the next tick. */
static inline void isl_mesh_break(isl_peer *peer) { peer->link.failed = true; }
/* Asks the peer for an ack. */
void isl_mesh_ping(isl_peer *peer);

/* mesh_transmit.c */
/* Sends an ASK TIME or a TIME at once, and past any carrier, which would hold it up. */
void isl_mesh_send_times(isl_mesh *mesh, isl_peer *peer, uint8_t type, isl_times times);

/* mesh_expiry.c */
/* Sets how long a member may be silent, for the links whose other end knows of it too. */
void isl_mesh_set_timeout(isl_mesh *mesh, isl_ms timeout);
/* Names that of a room in which the owner waits for a seat, or 0. Its links to strangers outlast that. */
void isl_mesh_expect_timeout(isl_mesh *mesh, isl_ms timeout);
isl_ms isl_mesh_timeout_of(const isl_mesh *mesh, const isl_peer *peer);

/* mesh_carrier.c */
isl_air_report isl_mesh_air(const isl_mesh *mesh);
/* The member that carries, which may be this one, or 0 while states go straight. */
isl_id isl_mesh_carrier(const isl_mesh *mesh);

/* mesh_kept.c: the owner keeps every member's last state anyway, so a carrier needs no copy. */
/* Has the state of a CARRY passed on. Its body must stay as it is until isl_mesh_forget_kept, or the end of the link. */
void isl_mesh_keep(isl_mesh *mesh, isl_peer *peer, isl_state state, isl_words steady);
void isl_mesh_forget_kept(isl_peer *peer);
/* Whether this member's newest state, which has that sequence, was offered to a carrier. */
bool isl_mesh_has_carried(const isl_mesh *mesh, uint32_t sequence);

/* mesh_post.c */
/* Replaces the state to send. Its body must stay as it is until the next offer. */
void isl_mesh_offer_state(isl_mesh *mesh, isl_peer *peer, isl_state state);
/* Likewise on the peer's own link, whoever carries. */
void isl_mesh_offer_state_straight(isl_peer *peer, isl_state state);
/* Asks the carrier for whole states, since one could not be completed. */
void isl_mesh_refresh(isl_mesh *mesh);

/* mesh_latest.c */
size_t isl_mesh_key_memory_size(unsigned capacity, isl_key_limits limits);
/* Switches keyed values on, right after the start. It takes that much memory at *next, and moves *next on. */
void isl_mesh_start_values(isl_mesh *mesh, isl_key_limits limits, uint8_t **next);
/* Whether values can go to the peer, and come from it. */
static inline bool isl_takes_values(const isl_peer *peer) { return peer->link.values != NULL; }
/* Replaces a key's value for every member that takes values. `gap` is the time since the key's last. */
void isl_mesh_share_latest(isl_mesh *mesh, const isl_latest *value, isl_us gap);

/* mesh_address.c */
/* Turns an address that `teller` uses for a third member into one that works from here. */
isl_address isl_mesh_reachable(const isl_peer *teller, isl_address address);

/* mesh_dial.c */
/* Asks for a link to `id`. If there is one, that learns the address, which may be none.
 * False if the member has just left, or every slot is of more use. */
bool isl_mesh_dial(isl_mesh *mesh, isl_id id, isl_address address);
/* Likewise for a host, which does not wait for its turn. */
void isl_mesh_dial_host(isl_mesh *mesh, isl_id id, isl_address address);
void isl_mesh_discovered(isl_mesh *mesh, isl_sighting sighting);
/* Stops expecting an answer from a member that is no longer advertised. */
void isl_mesh_withdrawn(isl_mesh *mesh, isl_id id);
/* Until when a link to a dialled member is likely to open. That is in the past for one that has left or timed out. */
isl_ms isl_mesh_hope_until(const isl_mesh *mesh, isl_id id);
/* When the first of the members that ought to answer will have failed to, or 0 if none is awaited. */
isl_ms isl_mesh_awaited_until(const isl_mesh *mesh);
void isl_mesh_forget_awaited(isl_mesh *mesh);
/* Whether a member that is still there stays apart over a password. */
bool isl_mesh_kept_apart(const isl_mesh *mesh);

/* mesh_seed.c */
void isl_mesh_add_seed(isl_mesh *mesh, isl_address address);

/* mesh_probe.c */
void isl_mesh_answer(isl_mesh *mesh, const isl_probe *probe, isl_id host, uint8_t max_members, const isl_info_member *members, uint8_t count);
/* Replies unless they are larger than the probe. */
void isl_mesh_answer_facts(isl_mesh *mesh, const isl_probe *probe, isl_facts facts);

/* mesh_detour.c */
/* Names the member that may carry far detours, which may be this one, or 0. */
void isl_mesh_set_hub(isl_mesh *mesh, isl_id id);
/* How often the peer's packets are wrapped: 0 on a direct path, 1 on a detour, and 2 on a far one. */
int isl_mesh_wrappings(const isl_mesh *mesh, const isl_peer *peer);
/* Whether `relay` carries a detour for one of this member's links. */
bool isl_mesh_relays(const isl_mesh *mesh, const isl_peer *relay);

/* mesh_end.c */
/* Ends a link and tells the peer why. Unless that is a clean leave or a removal, the peer is dialled again. */
void isl_mesh_end(isl_mesh *mesh, isl_peer *peer, isl_reason why);
/* Tells the peer that this member has left the room although its stream is not finished. */
void isl_mesh_send_final_close(isl_mesh *mesh, isl_peer *peer);
/* Says that for the last time, and ends the link. */
void isl_mesh_abandon(isl_mesh *mesh, isl_peer *peer);

#endif
