/* HELLO: from a dial to a link. */
#include "mesh_parts.h"

/* Turns a dial into a link, in place of any that there is to its member. */
static void open_link(isl_mesh *mesh, isl_peer *peer, isl_path from, const isl_signal *hello)
{
	isl_link_config config = {.local = peer->dial.key, .remote = hello->key, .remote_window = hello->window};
	config.budget = isl_is_private(mesh) ? ISL_SEALED_FRAMES : ISL_MAX_FRAMES;
	config.outgoing = &mesh->outgoing;
	config.incoming = &mesh->incoming;
	config.remote_lanes = isl_has_lanes(hello);
	config.remote_grants = hello->grants;
	config.remote_polled = !hello->nudges;
	config.remote_nudges = hello->nudges || hello->polled_nudges;
	config.strain = &mesh->strain;
	if (peer->linked)
		isl_on_replaced(mesh, peer);
	peer->dial.key = peer->refusal = 0;
	peer->dial.expires_at = peer->dial.answer_by = 0;
	peer->close_reason = ISL_NO_REASON;
	peer->has_left = false;

	peer->linked = true;
	peer->trusted = false;
	peer->linked_at = mesh->now;
	peer->hello = (isl_hello){hello->guest, hello->far_detours, hello->bundles, hello->wired, hello->skills, hello->max_message, hello->channels};
	memset(&peer->route, 0, sizeof peer->route);
	isl_take_path(peer, from);
	isl_link_open(&peer->link, mesh->now, &config);
	isl_open_values(mesh, peer);
	isl_link_ping(&peer->link); /* the owner may have nothing to say yet, but the handshake must finish */
	isl_add_report(mesh, (isl_report){.kind = ISL_REPORT_UP, .peer = peer});
	isl_conclude_exchange(mesh, peer); /* last, since it wipes a HELLO that has waited */
}

/* A member's link that works is kept against a HELLO from somewhere else, since ids are no secret. */
static bool is_defended(const isl_mesh *mesh, const isl_peer *peer, isl_path from)
{
	return peer->trusted && !isl_same_path(from, peer->route.path) && isl_link_unanswered(&peer->link, mesh->now) < DETOUR_AFTER;
}

static void answer_hello(isl_mesh *mesh, isl_path from, const isl_signal *hello)
{
	isl_peer *peer = isl_find_peer(mesh, hello->from);
	bool known = peer && (peer->linked || isl_is_dialled(mesh, peer));
	if (!isl_spend_reply(known ? &mesh->member_replies : &mesh->stranger_replies, mesh->now))
		return;
	peer = isl_claim_slot(mesh, hello->from, ISL_FOR_STRANGER);
	if (!peer)
		return;
	isl_renew_key(mesh, peer);
	if (!isl_has_other_password(mesh, peer))
		isl_send_hello(mesh, from, peer->id, peer->dial.key, hello->key);
	else if (mesh->stage == ISL_PLAYING)
		isl_send_signal(mesh, from, (isl_signal){.kind = ISL_REFUSE, .key = hello->key, .cause = ISL_REFUSED_PASSWORD});
}

static bool is_for_us(const isl_mesh *mesh, isl_path from, const isl_signal *hello)
{
	return hello->to == mesh->config.id && isl_same_room(&hello->room, &mesh->config.room) && isl_may_be_from(from, hello->from);
}

static bool echoes_dial(const isl_mesh *mesh, const isl_peer *peer, const isl_signal *hello)
{
	return peer && isl_offers_key(mesh, peer, hello->echo) && !isl_has_left(mesh, peer);
}

/* A link opens only when the HELLO echoes a key that is still unused. That proves its address, and that it is no replay. */
void isl_on_hello(isl_mesh *mesh, isl_path from, const isl_signal *hello)
{
	if (!is_for_us(mesh, from, hello))
		return;
	/* A new cause for refusing a HELLO goes here, before any state is kept. */
	if (hello->fingerprint != isl_public_fingerprint(mesh)) {
		isl_on_other_game(mesh, from, hello);
		return;
	}
	isl_peer *peer = isl_find_peer(mesh, hello->from);
	bool linked = peer && peer->linked;
	bool repeat = linked && peer->link.config.remote == hello->key;
	if (repeat)
		return;
	if (linked && is_defended(mesh, peer, from)) {
		/* If the member really has started anew, the missing ack shows that. */
		if (!isl_link_waiting(&peer->link))
			isl_link_ping(&peer->link);
	} else if (hello->echo == 0) {
		answer_hello(mesh, from, hello);
	} else if (echoes_dial(mesh, peer, hello)) {
		if (isl_is_private(mesh))
			isl_open_exchange(mesh, peer, hello->key, from);
		else
			open_link(mesh, peer, from, hello);
	}
}

void isl_on_sealed_hello(isl_mesh *mesh, isl_path from, const isl_signal *hello, isl_bytes datagram)
{
	isl_peer *peer = isl_find_peer(mesh, hello->from);
	if (!isl_is_private(mesh) || !is_for_us(mesh, from, hello) || !echoes_dial(mesh, peer, hello))
		return;
	isl_heard_hello heard = {.from = from, .says = *hello};
	heard.says.sealed = ISL_NO_BYTES; /* it may outlast the datagram */
	isl_read_sealed_hello(&heard.bytes, datagram);
	if (hello->fingerprint != mesh->config.fingerprint.hash)
		isl_on_other_private_game(mesh, peer, from, hello);
	else if (isl_hear_share(mesh, peer, &heard))
		open_link(mesh, peer, from, hello);
}

void isl_mesh_tick_exchanges(isl_mesh *mesh)
{
	if (!isl_is_private(mesh) || !isl_mesh_active(mesh))
		return;
	isl_review_exchanges(mesh);
	for (int i = 0; i < MULTIPLICATIONS_PER_POLL; i++) {
		isl_peer *peer = isl_next_to_work_on(mesh);
		if (!peer)
			return;
		const isl_heard_hello *heard = &isl_seal_of(mesh, peer)->exchange.heard;
		if (isl_work_on_exchange(mesh, peer) && !isl_has_left(mesh, peer))
			open_link(mesh, peer, heard->from, &heard->says);
	}
}
