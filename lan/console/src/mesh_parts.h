/* What the files of a mesh share. Each calls only those above it. */
#ifndef ISL_MESH_PARTS_H
#define ISL_MESH_PARTS_H

#include "mesh_exchange.h"
#include "mesh_timers.h"

static inline isl_peer *isl_next_linked(const isl_mesh *mesh, size_t slot)
{
	for (; slot < mesh->slots; slot++)
		if (mesh->peers[slot].linked)
			return &mesh->peers[slot];
	return NULL;
}

#define EACH_SLOT(p, mesh) for (isl_peer *(p) = (mesh)->peers; (p) < (mesh)->peers + (mesh)->slots; (p)++)
#define EACH_LINKED(p, mesh) for (isl_peer *(p) = isl_next_linked(mesh, 0); (p); (p) = isl_next_linked(mesh, isl_mesh_slot_of(mesh, p) + 1))

static inline bool isl_carries(const isl_mesh *mesh) { return mesh->carriage.role == ISL_CARRYING || mesh->carriage.role == ISL_CEASING; }

/* mesh_address.c */
static inline isl_path isl_path_to(isl_address address) { return (isl_path){.address = address}; }
static inline bool isl_is_direct(isl_path path) { return path.via == 0; }
static inline bool isl_same_path(isl_path a, isl_path b) { return a.via == b.via && isl_same_address(a.address, b.address); }
/* Whether a datagram that came this way can be id's. An address says nothing about that, but a detour names its far end. */
static inline bool isl_may_be_from(isl_path path, isl_id id) { return isl_is_direct(path) || path.beyond == id; }
size_t isl_count_addresses(const isl_address_list *list);
bool isl_has_address(const isl_address_list *list, isl_address address);
/* Puts an unproven address behind the best, and returns whether it was new. A full list gives up its last. */
bool isl_add_address(isl_address_list *list, isl_address address);
/* Makes a proven address the best. */
void isl_promote_address(isl_address_list *list, isl_address address);

/* mesh_report.c */
void isl_add_report(isl_mesh *mesh, isl_report report);
bool isl_take_report(isl_mesh *mesh, isl_report *report);

/* mesh_peer.c: each gives NULL if there is none. */
isl_peer *isl_find_peer(const isl_mesh *mesh, isl_id id);
isl_peer *isl_find_linked(const isl_mesh *mesh, isl_id id);
isl_peer *isl_find_by_token(const isl_mesh *mesh, uint32_t token);
/* Whether its link has lately ended because it left. It is then not dialled or answered, since any sign of it is stale. */
bool isl_has_left(const isl_mesh *mesh, const isl_peer *peer);

/* mesh_detour.c */
/* Whether the path to a peer, which may be NULL, allows a detour through it. */
bool isl_leads_on(const isl_mesh *mesh, const isl_peer *relay);
/* Whether to pass on to one peer what another sent by the path `from`. */
bool isl_may_carry(const isl_mesh *mesh, const isl_peer *sender, isl_path from, const isl_peer *to);
/* Writes the next detours to try, up to RELAYS_PER_TRY, and returns how many. */
size_t isl_take_relays(const isl_mesh *mesh, isl_peer *target, isl_path *detours);
/* The space for frames in the peer's packets. */
uint16_t isl_budget_for(const isl_mesh *mesh, const isl_peer *peer);
/* Whether a packet with `size` bytes of frames should take the direct path beside the detour. */
bool isl_also_direct(const isl_mesh *mesh, const isl_peer *peer, size_t size);

/* mesh_dialtable.c */
static inline bool isl_is_dialled(const isl_mesh *mesh, const isl_peer *peer) { return !peer->linked && mesh->now < peer->dial.expires_at; }
/* Whether an echo of `key` would open a link to the peer. */
bool isl_offers_key(const isl_mesh *mesh, const isl_peer *peer, isl_key key);
bool isl_is_wanted(const isl_mesh *mesh, isl_id id);
/* For keys and nonces. In a private room it stems from the secure source. */
uint64_t isl_random(const isl_mesh *mesh);
/* Picks a key whose token no link or dial has. */
isl_key isl_new_key(const isl_mesh *mesh);
/* Keeps the dial's key good for another HELLO, or gives it a new one. */
void isl_renew_key(isl_mesh *mesh, isl_peer *peer);
typedef enum { ISL_FOR_STRANGER, ISL_FOR_OWN_DIAL } isl_slot_claim;
/* Finds a member's slot, or gives it one. NULL if it has just left, or every slot is of more use. */
isl_peer *isl_claim_slot(isl_mesh *mesh, isl_id id, isl_slot_claim claim);

/* mesh_transmit.c */
void isl_transmit(isl_mesh *mesh, isl_path to, isl_bytes datagram);
/* Gives one of the peer's link's packets its header, and its seal. The bytes last until anything is sent. */
isl_bytes isl_make_datagram(isl_mesh *mesh, const isl_peer *peer, isl_packet packet);
/* Sends one of the peer's own link's packets on its path. */
void isl_send_packet(isl_mesh *mesh, const isl_peer *peer, isl_packet packet);
/* Sends the next CLOSE of a link that has ended. */
void isl_repeat_close(isl_mesh *mesh, isl_path to, isl_ended_link *ended);
/* Passes a datagram from `origin` on to its target. */
void isl_forward(isl_mesh *mesh, isl_id origin, isl_peer *target, isl_bytes datagram);
/* Fills in the version, and who sends it. */
void isl_send_signal(isl_mesh *mesh, isl_path to, isl_signal signal);
/* Offers `key` to the member `id`, and echoes that member's key unless `echo` is 0. */
isl_signal isl_make_hello(const isl_mesh *mesh, isl_id id, isl_key key, isl_key echo);
void isl_send_hello(isl_mesh *mesh, isl_path to, isl_id id, isl_key key, isl_key echo);
void isl_send_sealed_hello(isl_mesh *mesh, isl_path to, const isl_sealed_hello *hello);
/* Repeats the last word of a link's handshake, which the other end may lack. */
void isl_introduce(isl_mesh *mesh, const isl_peer *peer);
/* Sends a CHALLENGE or a RESPONSE. */
void isl_send_challenge(isl_mesh *mesh, const isl_peer *peer, isl_path to, uint8_t kind, uint32_t nonce);

/* mesh_guesses.c */
/* Whether the address may have another exchange with a member of a room of that size. */
bool isl_charge_guess(isl_guess_budget *budget, isl_ms now, uint32_t ip, int64_t members);
void isl_refund_guess(isl_guess_budget *budget, uint32_t ip);

/* mesh_exchange.c: in an open room these do nothing. */
/* Whether the peer is known to be one of a private room's members. */
bool isl_had_password(const isl_mesh *mesh, const isl_peer *peer);
bool isl_has_other_password(const isl_mesh *mesh, const isl_peer *peer);
/* Takes a HELLO with that key, which has echoed the dial's. */
void isl_open_exchange(isl_mesh *mesh, isl_peer *peer, isl_key key, isl_path from);
/* Takes a SEALED HELLO that has, and returns whether it is proven. One that needs arithmetic waits for that. */
bool isl_hear_share(isl_mesh *mesh, isl_peer *peer, const isl_heard_hello *heard);
/* Whose exchange is next in line for arithmetic, or NULL. Members go before strangers. */
isl_peer *isl_next_to_work_on(const isl_mesh *mesh);
/* Does one multiplication for it, and returns whether the message that waited is proven. */
bool isl_work_on_exchange(isl_mesh *mesh, isl_peer *peer);
/* Gives the keys of a proven exchange to the link that it has opened. */
void isl_conclude_exchange(isl_mesh *mesh, isl_peer *peer);
/* Repeats a dial's SEALED HELLO, if it has one. Returns whether to send its HELLO too. */
bool isl_repeat_exchange(isl_mesh *mesh, const isl_peer *peer);
/* Gives up the exchanges that have failed, and wipes the keys that are no longer needed. It makes at most one report. */
void isl_review_exchanges(isl_mesh *mesh);

/* mesh_path.c */
void isl_take_path(isl_peer *peer, isl_path path);
void isl_challenge(isl_mesh *mesh, isl_peer *peer, isl_path to);
void isl_search_paths(isl_mesh *mesh, isl_peer *peer);
/* Learns from the way that a fresh packet of the given size came. */
void isl_notice_source(isl_mesh *mesh, isl_peer *peer, isl_path from, size_t size);
/* Learns from any datagram of the link's, even one that came another way before. */
void isl_notice_life(const isl_mesh *mesh, isl_peer *peer, isl_path from);
/* Takes a CHALLENGE or a RESPONSE. */
void isl_on_challenge(isl_mesh *mesh, isl_path from, const isl_signal *signal);

/* mesh_strain.c */
void isl_measure_strain(isl_mesh *mesh);

/* mesh_outage.c */
/* Takes any datagram that was of use, from a linked member or 0, and releases what was held back. */
void isl_note_heard(isl_mesh *mesh, isl_id from);
/* Asks for an ack, straight and at once. */
void isl_probe_link(isl_mesh *mesh, isl_peer *peer);
/* Takes the peers in turn, but for the carrier, whose silence may be the cause. NULL if there is none. */
isl_peer *isl_next_to_probe(isl_mesh *mesh);
isl_ms isl_probe_pace(const isl_mesh *mesh);
/* The peer that is most likely still there, or NULL if that is the carrier. */
isl_peer *isl_last_heard(const isl_mesh *mesh);
/* Holds the links back in a silence, and probes if it is time to. */
void isl_watch_for_outage(isl_mesh *mesh);

/* mesh_carrier.c */
/* Orders would-be carriers, lowest first. */
typedef struct {
	int grade;
	isl_id id;
} isl_rank;

/* Whether the peer is a member that announced them. */
static inline bool isl_takes_bundles(const isl_peer *peer) { return peer->linked && peer->trusted && peer->hello.bundles; }
static inline int isl_slices(const isl_carriage *c) { return c->bundlers > SLICE_SIZE ? (c->bundlers + SLICE_SIZE - 1) / SLICE_SIZE : 1; }
static inline isl_ms isl_longest_silence(const isl_carriage *c) { return CARRIER_SILENCE + 2 * c->pace; }
static inline void isl_empty_bag(isl_posts *posts) { posts->bag = isl_begin_frames(posts->frames, sizeof posts->frames); }
isl_rank isl_peer_rank(const isl_peer *peer);
isl_rank isl_own_rank(const isl_mesh *mesh);
/* One step for each member, other than the carrier, that would carry before this one. */
isl_ms isl_wait_for_turn(const isl_mesh *mesh, isl_ms step);
/* NULL unless this member is carried, and the link on which that began is still there. */
isl_peer *isl_find_carrier(const isl_mesh *mesh);
/* Whether the carrier has been heard lately, whatever the cause if not. */
bool isl_carrier_is_heard(const isl_mesh *mesh);
void isl_take_role(isl_mesh *mesh, isl_role role, isl_id carrier);
void isl_start_carrying(isl_mesh *mesh);
/* Forgets all that bundles have to do with a link that is about to end. */
void isl_drop_cargo(isl_mesh *mesh, isl_peer *peer);
/* Starts or stops carrying if it is time to. */
void isl_review_carriage(isl_mesh *mesh);
/* Takes the word of a member that carries at the given pace. */
void isl_hear_bundle(isl_mesh *mesh, const isl_peer *from, isl_ms pace);

/* mesh_takeover.c */
/* Takes over from a carrier that has failed, or that is worse placed. */
void isl_watch_carrier(isl_mesh *mesh);

/* mesh_kept.c */
/* What was sent to a few members in one go. */
typedef struct {
	int64_t datagrams, bytes;
	bool timed; /* its last datagram asked for an ack */
} isl_slice;

/* The datagrams for one member, while they are being written. */
typedef struct {
	isl_peer *to;
	isl_builder frames;
	isl_slice *sent;
} isl_parcel;

/* Sends what has been written, and starts afresh. */
void isl_send_parcel(isl_mesh *mesh, isl_parcel *parcel, bool timed);
isl_table isl_kept_values_shape(isl_key_limits limits);
/* Copies a value in place of its key's last. False if there is no space for it. */
bool isl_keep_value(isl_mesh *mesh, isl_kept_values *kept, const isl_latest *value);
/* Adds one member's values that were kept after the given serial. */
void isl_write_values(isl_mesh *mesh, isl_parcel *parcel, isl_id origin, const isl_kept_values *kept, uint64_t after);
/* Copies this member's state for the carrier, unless it is the one before. */
void isl_keep_own(isl_mesh *mesh, isl_state state);

/* mesh_post.c */
enum { LARGEST_POST = ISL_PACKET_HEADER + MAX_POSTED + ISL_TAG_SIZE };
/* Whether any packet that may be posted would fit, with its frame's type, length and id, behind frames of this size. */
static inline bool isl_bag_has_room(size_t size) { return size + 3 + 4 + LARGEST_POST <= ISL_POST_BAG_SIZE; }
/* How long the carrier and the members may keep a packet and its ack. */
isl_ms isl_hold(const isl_mesh *mesh);
/* Whether the peer gets this member's states in bundles. */
bool isl_is_carried_to(const isl_mesh *mesh, const isl_peer *peer);
/* Whether the peer's small packets go through the carrier. */
bool isl_posting(const isl_mesh *mesh, const isl_peer *peer);
/* Lets a link do without a carrier that works, but does not reach its member. */
void isl_exempt_if_unanswered(const isl_mesh *mesh, isl_peer *peer);
void isl_make_room_to_post(isl_mesh *mesh);
/* Puts a packet in the bag, which has room. One that is hurried does not wait for a state. */
void isl_post(isl_mesh *mesh, const isl_peer *to, isl_packet packet, bool hurried);
void isl_send_due_posts(isl_mesh *mesh);
/* Ends being carried. The carrier still passes on what has been waiting for it. */
void isl_go_straight(isl_mesh *mesh);

/* mesh_pace.c */
/* Whether what is sent to the peer may cross a radio. */
bool isl_is_over_air(const isl_mesh *mesh, const isl_peer *peer);
/* Comes before the slices of one poll. */
void isl_begin_slices(isl_mesh *mesh);
bool isl_slice_is_due(const isl_mesh *mesh);
/* Follows each slice. `last` is whom it ended with, or NULL if there was nothing to send. */
void isl_note_slice(isl_mesh *mesh, isl_slice slice, const isl_peer *last);

/* mesh_bundle.c */
/* Tells a member that has missed that this one no longer carries, by a pace of 0. */
void isl_correct_if_mistaken(isl_mesh *mesh, isl_peer *peer);
void isl_on_carry(isl_mesh *mesh, isl_peer *from, const isl_frame *carry);
void isl_on_bundle(isl_mesh *mesh, const isl_peer *from, const isl_frame *frame);
/* Takes one step in that BUNDLE's states, which may be more than there are places for reports. False at their end. */
bool isl_read_bundled(isl_mesh *mesh);
/* Serves a member afresh that lacks what the states in its bundles build on. */
void isl_on_refresh(const isl_mesh *mesh, isl_peer *from);
/* Keeps a packet for the next bundle to its target, or sends that at once if it cannot be kept. */
void isl_on_post(isl_mesh *mesh, isl_peer *from, const isl_frame *post);
void isl_send_due_slices(isl_mesh *mesh);

/* mesh_latest.c */
/* Gives a link that has just opened its values, if both ends take them. */
void isl_open_values(isl_mesh *mesh, isl_peer *peer);
void isl_on_values(isl_mesh *mesh, isl_peer *from, isl_bytes batch);
/* Takes values that a member asks this one to pass on, or passes on itself. */
void isl_on_carried_values(isl_mesh *mesh, isl_peer *from, const isl_frame *frame);

/* mesh_dial.c */
/* Keeps looking for a member whose link broke, which is what heals a split. */
void isl_redial(isl_mesh *mesh, isl_peer *peer);
/* Notes the fingerprint of a member that has a slot, for a REFUSE that does not name it. */
void isl_learn_game(isl_mesh *mesh, isl_id id, uint64_t fingerprint);

/* mesh_dialpace.c */
/* The wait after the given number of tries. */
isl_ms isl_back_off(isl_ms pace, unsigned tries);
void isl_tick_dials(isl_mesh *mesh);

/* mesh_probebudget.c */
/* Takes one probe from the budget, if there is one to take. */
bool isl_spend_probe(isl_probe_budget *budget, isl_ms now, bool may_use_reserve);

/* mesh_seed.c */
isl_seed *isl_find_seed(isl_mesh *mesh, isl_key key);
void isl_tick_seeds(isl_mesh *mesh);
void isl_on_info(isl_mesh *mesh, isl_path from, const isl_signal *info);

/* mesh_probe.c */
void isl_on_probe(isl_mesh *mesh, isl_path from, const isl_signal *probe, size_t size);

/* mesh_refusal.c */
void isl_on_other_version(isl_mesh *mesh, isl_path from, const isl_signal *signal);
void isl_on_other_game(isl_mesh *mesh, isl_path from, const isl_signal *hello);
/* Likewise for the fingerprint in a SEALED HELLO, which is the true one. */
void isl_on_other_private_game(isl_mesh *mesh, isl_peer *peer, isl_path from, const isl_signal *hello);
void isl_on_refuse(isl_mesh *mesh, const isl_signal *refusal);

/* mesh_end.c */
/* Ends a link for a reason that the mesh has found, and reports it. */
void isl_fail_link(isl_mesh *mesh, isl_peer *peer, isl_reason why);
/* Ends a link that the other end has ended, and reports it. */
void isl_on_close(isl_mesh *mesh, isl_peer *peer, const isl_frame *close);
/* Ends a link in whose place the other end has opened another, and reports it. */
void isl_on_replaced(isl_mesh *mesh, isl_peer *peer);
isl_ended_link *isl_find_ended(isl_mesh *mesh, uint32_t token);
void isl_answer_ended(isl_mesh *mesh, isl_path from, isl_ended_link *ended, isl_reader frames);

/* mesh_expiry.c */
/* Why a link must end now, or ISL_NO_REASON. */
isl_reason isl_reason_to_end(const isl_mesh *mesh, const isl_peer *peer);

/* mesh_handshake.c */
void isl_on_hello(isl_mesh *mesh, isl_path from, const isl_signal *hello);
void isl_on_sealed_hello(isl_mesh *mesh, isl_path from, const isl_signal *hello, isl_bytes datagram);

#endif
