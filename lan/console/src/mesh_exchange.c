/* In a private room a HELLO opens no link. Where it would, it has proven an address, and the password exchange begins. Only a
 * SEALED HELLO with the right tag opens one. */
#include "mesh_parts.h"

/* How long the true answer may be behind a false one. */
static isl_ms answer_patience(const isl_mesh *mesh) { return LEAST_ANSWER_PATIENCE + 2 * isl_air_trip(&mesh->strain.air) + mesh->strain.own_wait; }

static bool is_young(const isl_mesh *mesh, const isl_dial_exchange *x) { return mesh->now < x->began_at + answer_patience(mesh); }

bool isl_had_password(const isl_mesh *mesh, const isl_peer *peer) { return isl_is_private(mesh) && (peer->trusted || isl_is_wanted(mesh, peer->id)); }

bool isl_has_other_password(const isl_mesh *mesh, const isl_peer *peer)
{
	return isl_is_private(mesh) && isl_seal_of(mesh, peer)->contradictions >= WRONG_AFTER;
}

/* It spares a detour, whose relay has checked the password of whoever it passes on for. */
static bool charge(isl_mesh *mesh, isl_path from)
{
	return !isl_is_direct(from) || isl_charge_guess(&mesh->sealing->guesses, mesh->now, from.address.ip, 1 + mesh->strain.links);
}

/* Says why there is no answer, unless the cause is exchanges that may yet succeed. */
static void refuse_for_guessing(isl_mesh *mesh, isl_key key, isl_path from)
{
	EACH_SLOT(peer, mesh)
		if (isl_is_exchanging(mesh, peer) && isl_seal_of(mesh, peer)->exchange.path.address.ip == from.address.ip)
			return;
	if (mesh->stage == ISL_PLAYING && isl_spend_reply(&mesh->stranger_replies, mesh->now))
		isl_send_signal(mesh, from, (isl_signal){.kind = ISL_REFUSE, .key = key, .cause = ISL_REFUSED_GUESSING});
}

/* One that began on a detour is charged when it leaves that, since its keys are no secret. */
static bool may_go_on(isl_mesh *mesh, isl_dial_exchange *x, isl_path from)
{
	if (!x->payer && !charge(mesh, from))
		return false;
	x->payer = x->payer ? x->payer : from.address.ip;
	return true;
}

/* The dial's exchange with the owner of `key`. NULL if one with another key is under way, or if there have been too many. */
static isl_dial_exchange *exchange_for(isl_mesh *mesh, isl_peer *peer, isl_key key, isl_path from)
{
	isl_dial_exchange *x = &isl_seal_of(mesh, peer)->exchange;
	if (x->echo == key)
		return may_go_on(mesh, x, from) ? x : NULL;
	if ((x->echo && is_young(mesh, x)) || isl_has_other_password(mesh, peer))
		return NULL;
	if (!charge(mesh, from)) {
		refuse_for_guessing(mesh, key, from);
		return NULL;
	}
	isl_wipe(x, sizeof *x);
	x->echo = key;
	x->path = from;
	x->payer = from.address.ip;
	x->began_at = mesh->now;
	x->fails_at = mesh->now + EXCHANGE_TIME;
	isl_renew_key(mesh, peer);
	peer->refusal = 0; /* whoever refused, it was not this member */
	return x;
}

/* A member that has a link never speaks first, or forged HELLOs could make both ends of one that works agree on another. */
void isl_open_exchange(isl_mesh *mesh, isl_peer *peer, isl_key key, isl_path from)
{
	if (isl_is_private(mesh) && !peer->linked)
		exchange_for(mesh, peer, key, from);
}

/* Returns whether the message is proven. */
static bool judge(isl_mesh *mesh, isl_dial_exchange *x, const isl_heard_hello *heard)
{
	bool is_first = !x->core.has_taken; /* which has been paid for */
	isl_verdict verdict = isl_take_share(&x->core, &heard->bytes);
	if (verdict == ISL_PROVEN)
		return true;
	/* The first contradiction is answered too, so that the other end learns of it. */
	bool answers = verdict == ISL_UNPROVEN || !x->contradicted;
	if (answers && (is_first || isl_spend_reply(&mesh->stranger_replies, mesh->now)))
		isl_send_sealed_hello(mesh, heard->from, &x->core.own);
	if (verdict == ISL_CONTRADICTED) {
		x->contradicted = true;
		x->fails_at = isl_min(x->fails_at, mesh->now + answer_patience(mesh));
	}
	return false;
}

bool isl_hear_share(isl_mesh *mesh, isl_peer *peer, const isl_heard_hello *heard)
{
	isl_dial_exchange *x = isl_is_private(mesh) ? exchange_for(mesh, peer, heard->says.key, heard->from) : NULL;
	if (!x)
		return false;
	if (x->core.has_taken)
		return judge(mesh, x, heard);
	bool adds_tag = !isl_has_tag(&x->heard.bytes) && isl_same_but_for_tag(&x->heard.bytes, &heard->bytes);
	if (!x->theirs_waits || adds_tag)
		x->heard = *heard;
	x->theirs_waits = true;
	return false;
}

static bool needs_arithmetic(const isl_dial_exchange *x) { return x->echo && (!x->has_share || x->theirs_waits); }

static bool goes_before(const isl_mesh *mesh, const isl_peer *a, const isl_peer *b)
{
	if (isl_had_password(mesh, a) != isl_had_password(mesh, b))
		return isl_had_password(mesh, a);
	return isl_seal_of(mesh, a)->exchange.fails_at < isl_seal_of(mesh, b)->exchange.fails_at;
}

isl_peer *isl_next_to_work_on(const isl_mesh *mesh)
{
	isl_peer *first = NULL;
	EACH_SLOT(peer, mesh)
		if (isl_is_private(mesh) && needs_arithmetic(&isl_seal_of(mesh, peer)->exchange) && (!first || goes_before(mesh, peer, first)))
			first = peer;
	return first;
}

static void work_out_share(isl_mesh *mesh, isl_peer *peer, isl_dial_exchange *x)
{
	uint8_t random[ISL_SCALAR_SIZE];
	isl_signal hello = isl_make_hello(mesh, peer->id, peer->dial.key, x->echo);
	hello.fingerprint = mesh->config.fingerprint.hash; /* the game's true one */
	isl_draw(&mesh->sealing->secret, random, sizeof random);
	isl_begin_exchange(&x->core, &mesh->sealing->secret.password, &hello, random);
	isl_wipe(random, sizeof random);
	x->has_share = true;
	x->began_at = peer->dial.tried_at = mesh->now;
	if (!x->theirs_waits)
		isl_send_sealed_hello(mesh, x->path, &x->core.own);
}

bool isl_work_on_exchange(isl_mesh *mesh, isl_peer *peer)
{
	if (!isl_is_private(mesh))
		return false;
	isl_dial_exchange *x = &isl_seal_of(mesh, peer)->exchange;
	if (!x->has_share) {
		work_out_share(mesh, peer, x);
		return false;
	}
	x->theirs_waits = false;
	return judge(mesh, x, &x->heard);
}

void isl_conclude_exchange(isl_mesh *mesh, isl_peer *peer)
{
	if (!isl_is_private(mesh))
		return;
	isl_peer_seal *seal = isl_seal_of(mesh, peer);
	isl_dial_exchange *x = &seal->exchange;
	if (x->payer)
		isl_refund_guess(&mesh->sealing->guesses, x->payer);
	isl_add_address(&peer->addresses, x->path.address);
	seal->keys = x->core.keys;
	seal->last_word = x->core.own;
	seal->candidate = ISL_NO_ADDRESS;
	seal->contradictions = 0;
	isl_wipe(x, sizeof *x);
}

bool isl_repeat_exchange(isl_mesh *mesh, const isl_peer *peer)
{
	if (!isl_is_exchanging(mesh, peer))
		return !isl_has_other_password(mesh, peer);
	const isl_dial_exchange *x = &isl_seal_of(mesh, peer)->exchange;
	if (needs_arithmetic(x))
		return false;
	isl_send_sealed_hello(mesh, x->path, &x->core.own);
	return !is_young(mesh, x) && !x->contradicted; /* its member may have forgotten its key */
}

/* The dial starts again, with a new key. */
static void give_up(isl_mesh *mesh, isl_peer *peer, isl_peer_seal *seal)
{
	if (seal->exchange.contradicted)
		seal->contradictions++;
	isl_wipe(&seal->exchange, sizeof seal->exchange);
	peer->dial.key = isl_new_key(mesh);
}

/* A newcomer fails only for a member that is in a room: two newcomers found a room each. */
static bool is_due_to_report(const isl_mesh *mesh, const isl_peer *peer)
{
	return isl_has_other_password(mesh, peer) && !isl_seal_of(mesh, peer)->reported && peer->dial.answer_by;
}

void isl_review_exchanges(isl_mesh *mesh)
{
	if (!isl_is_private(mesh))
		return;
	EACH_SLOT(peer, mesh) {
		isl_peer_seal *seal = isl_seal_of(mesh, peer);
		if (seal->exchange.echo && mesh->now >= seal->exchange.fails_at)
			give_up(mesh, peer, seal);
		/* Whatever says that a member has another password is unsealed, and must not keep the two apart. */
		bool has_lapsed = !isl_is_dialled(mesh, peer) && mesh->now >= peer->dial.key_until;
		if (isl_had_password(mesh, peer) || has_lapsed) {
			seal->contradictions = peer->refusal = 0;
			seal->reported = false;
		}
		if (isl_has_other_password(mesh, peer))
			peer->refusal = ISL_REFUSED_PASSWORD;
		if (is_due_to_report(mesh, peer) && mesh->reports.count == 0) {
			seal->reported = true;
			isl_add_report(mesh, (isl_report){.kind = ISL_REPORT_REFUSED, .of.refusal.cause = ISL_REFUSED_PASSWORD});
		}
	}
	for (const isl_ended_link *ended = mesh->ended; ended < mesh->ended + ISL_MAX_ENDED_LINKS; ended++)
		if (mesh->now >= ended->until)
			isl_wipe(isl_ended_keys(mesh, ended), sizeof(isl_keys));
}
