/* Who carries. Nobody is asked: a member starts to send bundles, and whoever gets them uses their sender. Of two that carry,
 * the one that ranks lower stops. */
#include "mesh_parts.h"

/* A cable halves the frames, and a member that is polled adds a frame's wait. */
static isl_rank rank_of(bool wired, bool polled, isl_id id) { return (isl_rank){(wired ? 0 : 2) + (polled ? 1 : 0), id}; }

isl_rank isl_peer_rank(const isl_peer *peer) { return rank_of(peer->hello.wired, peer->link.config.remote_polled, peer->id); }
isl_rank isl_own_rank(const isl_mesh *mesh) { return rank_of(mesh->config.wired, !mesh->strain.prompt, mesh->config.id); }

static bool ranks_before(isl_rank a, isl_rank b) { return a.grade == b.grade ? a.id < b.id : a.grade < b.grade; }

isl_ms isl_wait_for_turn(const isl_mesh *mesh, isl_ms step)
{
	isl_ms ahead = 0;
	EACH_LINKED(peer, mesh)
		if (isl_takes_bundles(peer) && peer->id != mesh->carriage.carrier && ranks_before(isl_peer_rank(peer), isl_own_rank(mesh)))
			ahead++;
	return step * isl_min(ahead, LAST_TURN);
}

static bool is_carrier(const isl_carriage *c, const isl_peer *peer) { return peer->id == c->carrier && !c->carrier_lost_at; }

isl_peer *isl_find_carrier(const isl_mesh *mesh) { return mesh->carriage.carrier_lost_at ? NULL : isl_find_linked(mesh, mesh->carriage.carrier); }

bool isl_carrier_is_heard(const isl_mesh *mesh)
{
	const isl_peer *carrier = isl_find_carrier(mesh);
	return carrier && mesh->now < carrier->link.heard_at + isl_longest_silence(&mesh->carriage);
}

isl_id isl_mesh_carrier(const isl_mesh *mesh) { return mesh->carriage.role == ISL_CARRYING ? mesh->config.id : mesh->carriage.carrier; }

isl_air_report isl_mesh_air(const isl_mesh *mesh)
{
	const isl_carriage *c = &mesh->carriage;
	isl_id carrier = isl_mesh_carrier(mesh);
	bool found_full = c->full_since && mesh->now >= c->full_since + FULL_TIME;
	return (isl_air_report){.full = carrier || found_full, .carrier = carrier, .pace = carrier ? (uint16_t)c->pace : 0};
}

void isl_take_role(isl_mesh *mesh, isl_role role, isl_id carrier)
{
	isl_carriage *c = &mesh->carriage;
	isl_posts *posts = &mesh->posts;
	c->role = role;
	c->since = mesh->now;
	c->bundled_until = mesh->now + ISL_TIMEOUT;
	c->carrier = carrier;
	c->carrier_lost_at = c->full_since = c->calm_since = 0;
	c->doubt = (isl_carrier_doubt){0};
	posts->state_waits = mesh->now < posts->own.until; /* the last carrier may have dropped it */
	posts->state_at = mesh->now;
	if (role != ISL_CARRIED)
		isl_empty_bag(posts); /* its links send that again */
	EACH_LINKED(peer, mesh) {
		peer->exempt_until = 0;
		if (!isl_carries(mesh))
			isl_chain_release(&mesh->incoming, &peer->cargo.posted);
	}
}

/* How many datagrams a second the room sends if nobody carries. */
static int64_t straight_load(const isl_carriage *c)
{
	int keep_alives = c->bundlers * 3 / 2;
	return (c->bundlers + 1) * (c->load.per_second + keep_alives);
}

void isl_start_carrying(isl_mesh *mesh)
{
	isl_carriage *c = &mesh->carriage;
	isl_us now = isl_micros(mesh->now);
	isl_take_role(mesh, ISL_CARRYING, 0);
	c->calm_time = isl_max(c->calm_time, LEAST_CALM);
	c->start_load = straight_load(c);
	c->pace = isl_max(c->pace, QUICKEST_ROUND);
	mesh->pacer = (isl_pacer){.sent_at = now, .interval = isl_micros(c->pace) / isl_slices(c)};
}

void isl_drop_cargo(isl_mesh *mesh, isl_peer *peer)
{
	if (is_carrier(&mesh->carriage, peer))
		mesh->carriage.carrier_lost_at = mesh->now;
	isl_chain_release(&mesh->incoming, &peer->cargo.posted);
	memset(&peer->cargo, 0, sizeof peer->cargo);
	peer->exempt_until = 0;
	peer->asked_direct = false;
}

/* How much slower to look for a member that does not answer. All do so at once, in air that is full. */
static int64_t thrift(const isl_carriage *c) { return c->role == ISL_STRAIGHT ? 1 : isl_min(isl_max(c->bundlers / THRIFT_SHARE, 1), MOST_THRIFT); }

/* The air for a packet to every member and its ack. A carrier has nobody to post to, so its own message to all goes straight,
 * and takes much longer than the round trips that it measures slice by slice. */
static isl_ms burst(const isl_mesh *mesh) { return isl_carries(mesh) ? isl_nearest_millis((isl_us)2 * mesh->carriage.bundlers * SLOW_DATAGRAM_MICROS) : 0; }

/* Keep-alives alone would take a second to show a queue, or that it has gone. */
static void sample_queue(isl_mesh *mesh)
{
	isl_carriage *c = &mesh->carriage;
	if (mesh->now < c->sample_at || straight_load(c) < FULL_LOAD)
		return;
	isl_ms turn = isl_wait_for_turn(mesh, START_STEP);
	bool has_its_turn = turn == 0 || (c->full_since && mesh->now >= c->full_since + turn);
	isl_peer *peer = has_its_turn ? isl_next_to_probe(mesh) : NULL;
	if (peer)
		isl_mesh_ping(peer);
	c->sample_at = mesh->now + SAMPLE_PACE;
}

/* Starts to carry when the air has been full for a while, and nobody before this member has. */
static void watch_air(isl_mesh *mesh)
{
	isl_carriage *c = &mesh->carriage;
	isl_ms queue = isl_air_queue(&mesh->strain.air);
	isl_ms rounding = mesh->strain.prompt ? 1 : 0; /* a least round trip counts as a whole millisecond */
	bool crowded = queue + rounding > FULL_QUEUE && straight_load(c) >= FULL_LOAD;
	bool jammed = queue > JAMMED_QUEUE && straight_load(c) >= JAMMED_LOAD;
	sample_queue(mesh);
	if (!crowded && !jammed) {
		c->full_since = 0;
		return;
	}
	if (!c->full_since)
		c->full_since = mesh->now;
	if (c->bundlers < LEAST_BUNDLERS || mesh->now < c->full_since + FULL_TIME + isl_wait_for_turn(mesh, START_STEP))
		return;
	bool relapse = c->ceased_at && mesh->now < c->ceased_at + RELAPSE_TIME;
	c->calm_time = relapse ? isl_min(2 * c->calm_time, MOST_CALM) : LEAST_CALM;
	c->pace = 0;
	isl_start_carrying(mesh);
}

/* The air that one datagram between two stations takes. Polls once a frame are too coarse to time one, so it then assumes 802.11g. */
static isl_us straight_cost(const isl_mesh *mesh)
{
	isl_us timed = mesh->pacer.datagram_time;
	if (timed == 0)
		return SLOW_DATAGRAM_MICROS;
	return mesh->config.wired ? 2 * timed : timed; /* ours cross it only once */
}

/* Stops carrying once the states would fit the air if they went straight. A queue even with bundles shows that the radio is
 * slower than it seems. */
static void watch_for_room(isl_mesh *mesh)
{
	isl_carriage *c = &mesh->carriage;
	int64_t percent = straight_load(c) * straight_cost(mesh) * 100 / isl_micros(1000);
	bool roomy = percent < ROOMY_PERCENT && isl_air_queue(&mesh->strain.air) <= FULL_QUEUE;
	if (!roomy && c->bundlers >= LEAST_BUNDLERS) {
		c->calm_since = 0;
		return;
	}
	if (!c->calm_since)
		c->calm_since = mesh->now;
	bool doubtful = percent >= EMPTY_PERCENT && straight_load(c) > c->start_load * 3 / 4;
	if (mesh->now >= c->calm_since + isl_max(c->calm_time, doubtful ? DOUBTFUL_CALM : 0)) {
		c->ceased_at = mesh->now;
		isl_take_role(mesh, ISL_CEASING, 0);
	}
}

static void update_load(isl_load_meter *load, isl_ms now)
{
	isl_ms span = now - load->since;
	if (span >= LOAD_PERIOD)
		*load = (isl_load_meter){.per_second = load->count * 1000 / span, .since = now};
}

void isl_review_carriage(isl_mesh *mesh)
{
	isl_carriage *c = &mesh->carriage;
	if (mesh->strain.prompt && mesh->now < c->review_at)
		return;
	c->review_at = mesh->now + CARRIER_REVIEW;
	c->bundlers = 0;
	EACH_LINKED(peer, mesh)
		c->bundlers += isl_takes_bundles(peer);
	update_load(&c->load, mesh->now);
	mesh->strain.thrift = thrift(c);
	mesh->strain.burst = burst(mesh);
	if (!isl_mesh_active(mesh))
		return; /* a carrier goes on until its links end, which is what makes its successor take over */
	if (c->role == ISL_STRAIGHT)
		watch_air(mesh);
	else if (c->role == ISL_CARRYING)
		watch_for_room(mesh);
	else if (c->role == ISL_CEASING && mesh->now >= c->since + CEASE_TIME)
		isl_take_role(mesh, ISL_STRAIGHT, 0);
}

static bool has_better_carrier(const isl_mesh *mesh, isl_rank other)
{
	if (mesh->carriage.role == ISL_CARRYING)
		return ranks_before(isl_own_rank(mesh), other);
	return isl_carrier_is_heard(mesh) && ranks_before(isl_peer_rank(isl_find_carrier(mesh)), other);
}

void isl_hear_bundle(isl_mesh *mesh, const isl_peer *from, isl_ms pace)
{
	if (!isl_mesh_active(mesh) || has_better_carrier(mesh, isl_peer_rank(from)))
		return;
	if (!is_carrier(&mesh->carriage, from))
		isl_take_role(mesh, ISL_CARRIED, from->id);
	mesh->carriage.pace = isl_min(pace, SLOWEST_ROUND);
}
