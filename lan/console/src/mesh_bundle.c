/* The carrier's work, and what a member does with a bundle. */
#include "mesh_parts.h"

static void open_bundle(const isl_mesh *mesh, isl_parcel *b)
{
	uint32_t pace = mesh->carriage.role == ISL_CARRYING ? (uint32_t)mesh->carriage.pace : 0;
	isl_put_frame(&b->frames, &(isl_frame){.type = ISL_FRAME_BUNDLE, .number = pace});
}

static bool is_news(const isl_mesh *mesh, const isl_kept *kept, const isl_peer *to) { return kept->serial > to->cargo.served && mesh->now < kept->until; }

static void add_state(isl_mesh *mesh, isl_parcel *b, isl_id from, const isl_kept *kept)
{
	uint8_t buffer[ISL_MAX_CARRIED];
	if (!is_news(mesh, kept, b->to))
		return;
	isl_carried state = kept->whole;
	if (mesh->now < b->to->cargo.whole_until)
		state.steady = 0;
	isl_bytes bundled = isl_make_bundled(buffer, from, &state);
	if (isl_extend_frame(&b->frames, bundled))
		return;
	isl_send_parcel(mesh, b, false);
	open_bundle(mesh, b);
	isl_extend_frame(&b->frames, bundled);
}

static void add_values(isl_mesh *mesh, isl_parcel *b)
{
	isl_write_values(mesh, b, mesh->config.id, &mesh->posts.values, b->to->cargo.served);
	EACH_LINKED(from, mesh)
		if (from != b->to && isl_takes_values(from))
			isl_write_values(mesh, b, from->id, &mesh->values[isl_mesh_slot_of(mesh, from)].kept, b->to->cargo.served);
}

/* Sends a member all that is held for it, in as few datagrams as that takes. `urgent` is a POSTED that is not in its bag. */
static void send_bundle(isl_mesh *mesh, isl_peer *to, const isl_frame *urgent, isl_slice *sent)
{
	isl_cargo *cargo = &to->cargo;
	size_t posted = isl_chain_size(&mesh->incoming, cargo->posted);
	isl_chain_copy(&mesh->incoming, cargo->posted, 0, posted, mesh->frames);
	isl_chain_release(&mesh->incoming, &cargo->posted);
	isl_parcel b = {to, isl_resume_frames(mesh->frames, isl_budget_for(mesh, to), posted), sent};
	if (urgent)
		isl_put_frame(&b.frames, urgent);
	open_bundle(mesh, &b);
	add_state(mesh, &b, mesh->config.id, &mesh->posts.own);
	EACH_LINKED(from, mesh)
		if (from != to)
			add_state(mesh, &b, from->id, &from->cargo.kept);
	if (isl_takes_values(to))
		add_values(mesh, &b);
	isl_send_parcel(mesh, &b, sent->timed);
	cargo->served = mesh->rounds.serial;
	cargo->served_at = mesh->now;
}

void isl_correct_if_mistaken(isl_mesh *mesh, isl_peer *peer)
{
	if (!isl_carries(mesh) && mesh->now >= peer->cargo.served_at + BUNDLE_HEARTBEAT)
		send_bundle(mesh, peer, NULL, &(isl_slice){0});
}

static void report_carried(isl_mesh *mesh, isl_report_kind kind, isl_peer *from, isl_carried state)
{
	isl_link_expect_no_state(&from->link);
	mesh->carriage.load.count++;
	isl_add_report(mesh, (isl_report){.kind = kind, .peer = from, .of.carried = state});
}

void isl_on_carry(isl_mesh *mesh, isl_peer *from, const isl_frame *carry)
{
	isl_carried state;
	isl_parse_carry(carry->data, &state); /* isl_parse_frames has checked it */
	isl_correct_if_mistaken(mesh, from);
	report_carried(mesh, ISL_REPORT_CARRY, from, state);
}

void isl_on_bundle(isl_mesh *mesh, const isl_peer *from, const isl_frame *frame)
{
	if (frame->number > 0) {
		isl_hear_bundle(mesh, from, frame->number);
	} else if (from == isl_find_carrier(mesh)) {
		isl_go_straight(mesh);
		EACH_LINKED(peer, mesh)
			isl_link_queue_drained(&peer->link); /* it was last measured in the jam that bundles ended */
	}
	mesh->unread_bundle = isl_read(frame->data);
}

bool isl_read_bundled(isl_mesh *mesh)
{
	isl_id id = 0;
	isl_carried state;
	if (!isl_next_bundled(&mesh->unread_bundle, &id, &state))
		return false;
	isl_peer *from = isl_find_linked(mesh, id);
	if (from && isl_takes_bundles(from)) {
		from->cargo.carried_until = mesh->now + CARRIED_MEMORY;
		report_carried(mesh, ISL_REPORT_BUNDLED, from, state);
	}
	return true;
}

void isl_on_refresh(const isl_mesh *mesh, isl_peer *from)
{
	from->cargo.served = 0;
	from->cargo.whole_until = mesh->now + REFRESH_PACE + mesh->carriage.pace;
}

/* Bags take only what the streams can spare. */
static bool add_to_bag(isl_mesh *mesh, isl_chain *bag, const isl_frame *posted)
{
	isl_builder b = isl_begin_frames(mesh->frames, ISL_POST_BAG_SIZE);
	isl_put_frame(&b, posted);
	isl_bytes frame = isl_unfinished_frames(&b);
	bool has_room = isl_bag_has_room(isl_chain_size(&mesh->incoming, *bag) + frame.size);
	return has_room && isl_pool_can_spare(&mesh->incoming, frame.size) && isl_chain_append(&mesh->incoming, bag, frame, ISL_FRAME_POSTED);
}

void isl_on_post(isl_mesh *mesh, isl_peer *from, const isl_frame *post)
{
	isl_peer *to = isl_find_linked(mesh, post->number);
	isl_correct_if_mistaken(mesh, from);
	if (!isl_carries(mesh) || !to || to == from || !isl_takes_bundles(to) || post->data.size > LARGEST_POST)
		return;
	isl_frame posted = {.type = ISL_FRAME_POSTED, .number = from->id, .data = post->data};
	if (!add_to_bag(mesh, &to->cargo.posted, &posted))
		send_bundle(mesh, to, &posted, &(isl_slice){0});
}

static bool has_cargo_for(const isl_mesh *mesh, const isl_peer *peer)
{
	const isl_cargo *cargo = &peer->cargo;
	bool only_its_own = cargo->kept.serial == mesh->rounds.serial && cargo->served + 1 == mesh->rounds.serial;
	bool has_states = cargo->served < mesh->rounds.serial && !only_its_own;
	return has_states || cargo->posted || mesh->now + mesh->carriage.pace > cargo->served_at + BUNDLE_HEARTBEAT;
}

/* Moves the round on by one slice, writes those in it that have something to get, and returns how many. */
static size_t take_turns(isl_mesh *mesh, isl_peer **due)
{
	const isl_carriage *c = &mesh->carriage;
	int size = (c->bundlers + isl_slices(c) - 1) / isl_slices(c);
	size_t count = 0;
	for (size_t seen = 0; size > 0 && seen < mesh->slots; seen++) {
		mesh->rounds.turn = (mesh->rounds.turn + 1) % mesh->slots;
		isl_peer *peer = &mesh->peers[mesh->rounds.turn];
		if (!isl_takes_bundles(peer))
			continue;
		size--;
		if (has_cargo_for(mesh, peer))
			due[count++] = peer;
	}
	return count;
}

/* The ack that shows that a slice has got through must wait behind the others on the air, and should come at once. */
static int fitness_to_answer(const isl_mesh *mesh, const isl_peer *peer)
{
	bool prompt = !peer->link.config.remote_polled && isl_is_direct(peer->route.path) && !isl_link_waiting(&peer->link);
	return (isl_is_over_air(mesh, peer) ? 2 : 0) + (prompt ? 1 : 0);
}

static void put_answerer_last(const isl_mesh *mesh, isl_peer **due, size_t count)
{
	if (count == 0)
		return;
	size_t best = 0;
	for (size_t i = 1; i < count; i++)
		if (fitness_to_answer(mesh, due[i]) > fitness_to_answer(mesh, due[best]))
			best = i;
	isl_peer *answerer = due[best];
	due[best] = due[count - 1];
	due[count - 1] = answerer;
}

/* Serves the members whose turn it is. */
static void send_slice(isl_mesh *mesh, bool timed)
{
	isl_peer *due[SLICE_SIZE];
	isl_slice sent = {0};
	size_t count = take_turns(mesh, due);
	put_answerer_last(mesh, due, count);
	for (size_t i = 0; i < count; i++) {
		sent.timed = timed && i == count - 1;
		send_bundle(mesh, due[i], NULL, &sent);
	}
	isl_note_slice(mesh, sent, count > 0 ? due[count - 1] : NULL);
}

/* A second round would have nothing new. No ack can be read between the slices of one poll, so only the first asks for one. */
void isl_send_due_slices(isl_mesh *mesh)
{
	isl_begin_slices(mesh);
	for (int i = 0; i < isl_slices(&mesh->carriage) && isl_slice_is_due(mesh); i++)
		send_slice(mesh, i == 0);
}
