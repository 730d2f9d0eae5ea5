/* What a member sends through the carrier: its state and values, once for all, and the small packets of its links, which would otherwise
 * fill the air with acks and keep-alives. Those stay packets of their own links, so the carrier may lose them like any network. */
#include "mesh_parts.h"

bool isl_is_carried_to(const isl_mesh *mesh, const isl_peer *peer)
{
	bool bundling = mesh->carriage.role == ISL_CARRIED || mesh->carriage.role == ISL_CARRYING;
	bool answers_straight = mesh->now < peer->exempt_until && peer->link.heard_at > peer->exempt_until - EXEMPT_TIME;
	bool out_of_reach = answers_straight && mesh->now >= peer->cargo.carried_until;
	return bundling && isl_takes_bundles(peer) && !out_of_reach;
}

void isl_mesh_offer_state(isl_mesh *mesh, isl_peer *peer, isl_state state)
{
	if (isl_is_carried_to(mesh, peer)) {
		isl_link_withdraw_state(&peer->link);
		isl_keep_own(mesh, state);
	} else {
		isl_link_offer_state(&peer->link, state);
	}
}

void isl_mesh_offer_state_straight(isl_peer *peer, isl_state state) { isl_link_offer_state(&peer->link, state); }

void isl_mesh_refresh(isl_mesh *mesh)
{
	if (mesh->now >= mesh->posts.refresh_at) {
		mesh->posts.refresh_waits = true;
		mesh->posts.refresh_at = mesh->now + REFRESH_PACE;
	}
}

/* How long an ack or a ping waits for a state to travel with. */
static isl_ms post_wait(const isl_mesh *mesh) { return isl_max(LEAST_POST_WAIT, mesh->carriage.pace); }

isl_ms isl_hold(const isl_mesh *mesh) { return 2 * (post_wait(mesh) + mesh->carriage.pace) + HOLD_MARGIN; }

bool isl_posting(const isl_mesh *mesh, const isl_peer *peer)
{
	const isl_carriage *c = &mesh->carriage;
	if (c->role != ISL_CARRIED || peer->id == c->carrier || !isl_takes_bundles(peer) || mesh->now < peer->exempt_until)
		return false;
	return isl_link_backlog(&peer->link) < isl_blocks_for(POST_BACKLOG) && isl_link_unanswered(&peer->link, mesh->now) < LAST_POST;
}

void isl_exempt_if_unanswered(const isl_mesh *mesh, isl_peer *peer)
{
	const isl_strain *strain = &mesh->strain;
	if (!isl_posting(mesh, peer))
		return;
	isl_ms since_change = mesh->now - isl_max(mesh->carriage.since, strain->air.outage_end);
	bool overdue = isl_min(isl_link_unanswered(&peer->link, mesh->now), since_change) >= isl_hold(mesh) + POST_PATIENCE;
	/* If many are overdue, the carrier or the air is to blame, and sending straight would make that worse. */
	bool only_few = strain->silent <= MOST_EXEMPT && isl_air_queue(&strain->air) < JAMMED_QUEUE;
	if (overdue && only_few && isl_carrier_is_heard(mesh))
		peer->exempt_until = mesh->now + EXEMPT_TIME;
}

static bool state_is_due(const isl_mesh *mesh) { return mesh->posts.state_waits && mesh->now >= mesh->posts.state_at; }

static bool values_are_due(const isl_mesh *mesh) { return mesh->posts.values_sent < mesh->posts.values.newest && mesh->now >= mesh->posts.values_at; }

/* Sends the carrier the bag, the state if one waits and fits, and the values that wait. */
static void send_posts(isl_mesh *mesh)
{
	uint8_t carry[ISL_MAX_CARRIED];
	isl_posts *posts = &mesh->posts;
	isl_peer *carrier = isl_find_carrier(mesh);
	if (posts->refresh_waits)
		isl_put_frame(&posts->bag, &(isl_frame){.type = ISL_FRAME_REFRESH});
	posts->refresh_waits = false;
	if (posts->state_waits && isl_put_frame(&posts->bag, &(isl_frame){.type = ISL_FRAME_CARRY, .data = isl_make_carry(carry, &posts->own.whole)})) {
		posts->state_waits = false;
		posts->state_sent_at = mesh->now;
	}
	isl_parcel parcel = {carrier, posts->bag, &(isl_slice){0}};
	if (carrier && isl_takes_values(carrier))
		isl_write_values(mesh, &parcel, mesh->config.id, &posts->values, posts->values_sent);
	if (posts->values_sent < posts->values.newest) {
		posts->values_sent = posts->values.newest;
		posts->values_at = mesh->now + mesh->carriage.pace / 2;
	}
	if (carrier)
		isl_send_parcel(mesh, &parcel, false);
	isl_empty_bag(posts);
}

void isl_make_room_to_post(isl_mesh *mesh)
{
	if (!isl_bag_has_room(isl_unfinished_frames(&mesh->posts.bag).size))
		send_posts(mesh);
}

void isl_post(isl_mesh *mesh, const isl_peer *to, isl_packet packet, bool hurried)
{
	isl_posts *posts = &mesh->posts;
	if (hurried)
		posts->bag_at = mesh->now;
	else if (isl_frames_size(&posts->bag) == 0)
		posts->bag_at = mesh->now + post_wait(mesh);
	isl_put_frame(&posts->bag, &(isl_frame){.type = ISL_FRAME_POST, .number = to->id, .data = isl_make_datagram(mesh, to, packet)});
}

static bool bag_is_due(const isl_mesh *mesh) { return isl_frames_size(&mesh->posts.bag) > 0 && mesh->now >= mesh->posts.bag_at; }

void isl_send_due_posts(isl_mesh *mesh)
{
	while (mesh->posts.refresh_waits || bag_is_due(mesh) || state_is_due(mesh) || values_are_due(mesh))
		send_posts(mesh);
}

void isl_go_straight(isl_mesh *mesh)
{
	mesh->posts.bag_at = mesh->posts.state_at = mesh->posts.values_at = mesh->now;
	isl_send_due_posts(mesh);
	isl_take_role(mesh, ISL_STRAIGHT, 0);
}
