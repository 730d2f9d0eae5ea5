#include "wire.h"

enum { COUNT_SIZE = 6, LEAST_SEALED = 1 + 4 + ISL_TAG_SIZE /* a kind and a nonce */ };

/* A HELLO's flags, and an AIR's. */
enum { GUEST = 1, NUDGES = 2, GRANTS = 4, FAR_DETOURS = 8, BUNDLES = 16, WIRED = 32, POLLED_NUDGES = 64 };
enum { AIR_FULL = 1, AIR_WIRED = 2 };

/* A REFUSE of the first release ends after its cause. */
static void get_refusal(isl_reader *r, isl_signal *s)
{
	isl_needed_game needed = {.known = true};
	s->cause = isl_get8(r);
	needed.fingerprint = isl_get(r, 8);
	needed.text = isl_get_text(r);
	if (s->cause == ISL_REFUSED_FINGERPRINT && !r->bad && needed.text.size <= ISL_MAX_GAME_TEXT)
		s->needed = needed;
}

static void put_refusal(isl_writer *w, const isl_signal *s)
{
	isl_put(w, s->cause, 1);
	if (s->needed.known) {
		isl_put(w, s->needed.fingerprint, 8);
		isl_put_text(w, s->needed.text);
	}
}

static bool get_room(isl_reader *r, isl_room_name *room)
{
	isl_bytes text = isl_get_text(r);
	return isl_parse_room_name(text, room) == ISL_VALID && isl_equal(text, isl_text(room->text));
}

static bool get_hello(isl_reader *r, isl_signal *s)
{
	s->echo = isl_get(r, ISL_KEY_SIZE);
	s->from = isl_get32(r);
	s->to = isl_get32(r);
	s->fingerprint = isl_get(r, 8);
	uint8_t flags = isl_get8(r);
	s->guest = (flags & GUEST) != 0;
	s->nudges = (flags & NUDGES) != 0;
	s->polled_nudges = (flags & POLLED_NUDGES) != 0;
	s->grants = (flags & GRANTS) != 0;
	s->far_detours = (flags & FAR_DETOURS) != 0;
	s->bundles = (flags & BUNDLES) != 0;
	s->wired = (flags & WIRED) != 0;
	s->window = isl_get16(r);
	s->max_message = isl_get32(r);
	for (size_t i = 0; i < sizeof s->channels.bits; i++)
		s->channels.bits[i] = isl_get8(r);
	bool valid_room = get_room(r, &s->room);
	s->lanes = isl_get8(r);
	s->skills = isl_get8(r);
	return valid_room && isl_valid_key(s->key) && isl_valid_id(s->from) && isl_valid_id(s->to) && s->from != s->to && s->window > 0;
}

static void put_hello(isl_writer *w, const isl_signal *s)
{
	isl_put(w, s->echo, ISL_KEY_SIZE);
	isl_put(w, s->from, 4);
	isl_put(w, s->to, 4);
	isl_put(w, s->fingerprint, 8);
	int nudges = s->nudges * NUDGES | s->polled_nudges * POLLED_NUDGES;
	int features = nudges | s->grants * GRANTS | s->far_detours * FAR_DETOURS | s->bundles * BUNDLES;
	isl_put(w, (unsigned)(s->guest * GUEST | features | s->wired * WIRED), 1);
	isl_put(w, s->window, 2);
	isl_put(w, s->max_message, 4);
	isl_put_bytes(w, isl_span(s->channels.bits, sizeof s->channels.bits));
	isl_put_text(w, isl_text(s->room.text));
	isl_put(w, s->lanes, 1);
	isl_put(w, s->skills, 1);
	isl_pad(w, ISL_PADDED_SIGNAL);
}

bool isl_get_info_member(isl_reader *r, isl_info_member *member)
{
	memset(member, 0, sizeof *member);
	member->id = isl_get32(r);
	member->player.actor = isl_get8(r);
	isl_bytes name = isl_get_text(r);
	member->address = isl_get_address(r);
	if (r->bad || !isl_valid_id(member->id) || member->player.actor > ISL_ACTORS || isl_check_player_name(name) != ISL_VALID)
		return false;
	memcpy(member->player.name, name.data, name.size);
	return true;
}

void isl_put_info_member(isl_writer *w, const isl_info_member *member)
{
	isl_put(w, member->id, 4);
	isl_put(w, member->player.actor, 1);
	isl_put_text(w, isl_text(member->player.name));
	isl_put_address(w, member->address);
}

static bool get_info(isl_reader *r, isl_signal *s)
{
	isl_info_member member;
	s->from = isl_get32(r);
	s->fingerprint = isl_get(r, 8);
	s->host = isl_get32(r);
	s->max_members = isl_get8(r);
	s->total = isl_get8(r);
	s->first = isl_get8(r);
	bool valid = get_room(r, &s->room) && isl_valid_id(s->from);
	s->members = isl_span(r->at, r->left);
	while (valid && r->left > 0)
		valid = isl_get_info_member(r, &member);
	return valid;
}

static void put_info(isl_writer *w, const isl_signal *s)
{
	isl_put(w, s->from, 4);
	isl_put(w, s->fingerprint, 8);
	isl_put(w, s->host, 4);
	isl_put(w, s->max_members, 1);
	isl_put(w, s->total, 1);
	isl_put(w, s->first, 1);
	isl_put_text(w, isl_text(s->room.text));
	isl_put_bytes(w, s->members);
}

static void get_air(isl_reader *r, isl_signal *s)
{
	uint8_t flags = isl_get8(r);
	s->air.full = (flags & AIR_FULL) != 0;
	s->wired = (flags & AIR_WIRED) != 0;
	s->air.carrier = isl_get32(r);
	s->air.pace = isl_get16(r);
}

static void put_air(isl_writer *w, const isl_signal *s)
{
	isl_put(w, (unsigned)(s->air.full * AIR_FULL | s->wired * AIR_WIRED), 1);
	isl_put(w, s->air.carrier, 4);
	isl_put(w, s->air.pace, 2);
}

bool isl_is_signal(isl_bytes datagram)
{
	isl_reader r = isl_read(datagram);
	return isl_get(&r, 3) == ISL_MAGIC;
}

bool isl_parse_signal(isl_bytes datagram, isl_signal *signal)
{
	isl_reader r = isl_read(datagram);
	memset(signal, 0, sizeof *signal);
	bool magic = isl_get(&r, 3) == ISL_MAGIC;
	signal->version = isl_get8(&r);
	signal->kind = isl_get8(&r);
	signal->key = isl_get(&r, ISL_KEY_SIZE);
	if (!magic || r.left == 0 || datagram.size > ISL_MAX_DATAGRAM)
		return false;
	if (signal->version != ISL_VERSION && signal->kind != ISL_REFUSE)
		return true;
	switch (signal->kind) {
	case ISL_REFUSE:
		get_refusal(&r, signal);
		return true;
	case ISL_HELLO:
		return datagram.size >= ISL_PADDED_SIGNAL && get_hello(&r, signal) && !r.bad;
	case ISL_PROBE:
		signal->first = isl_get8(&r);
		return datagram.size >= ISL_PADDED_SIGNAL;
	case ISL_INFO:
		return get_info(&r, signal) && !r.bad;
	case ISL_CHALLENGE:
	case ISL_RESPONSE:
		signal->nonce = isl_get32(&r);
		return signal->nonce != 0;
	case ISL_AIR:
		get_air(&r, signal);
		return !r.bad;
	case ISL_FACTS:
		signal->facts = isl_get_facts(&r);
		return !r.bad;
	case ISL_SEALED_HELLO:
		if (datagram.size < ISL_SEALED_HELLO_SIZE)
			return false;
		signal->sealed = isl_span(datagram.data + ISL_PADDED_SIGNAL, ISL_SHARE_SIZE + ISL_TAG_SIZE);
		return get_hello(&r, signal) && !r.bad;
	case ISL_SEALED_SIGNAL:
		signal->count = isl_get(&r, COUNT_SIZE);
		signal->sealed = isl_rest(&r);
		return signal->sealed.size >= LEAST_SEALED;
	default:
		return false;
	}
}

void isl_put_signal(isl_writer *w, const isl_signal *signal)
{
	isl_put(w, ISL_MAGIC, 3);
	isl_put(w, signal->version, 1);
	isl_put(w, signal->kind, 1);
	isl_put(w, signal->key, ISL_KEY_SIZE);
	switch (signal->kind) {
	case ISL_REFUSE:
		put_refusal(w, signal);
		break;
	case ISL_HELLO:
	case ISL_SEALED_HELLO:
		put_hello(w, signal);
		break;
	case ISL_PROBE:
		isl_put(w, signal->first, 1);
		isl_pad(w, ISL_PADDED_SIGNAL);
		break;
	case ISL_INFO:
		put_info(w, signal);
		break;
	case ISL_AIR:
		put_air(w, signal);
		break;
	case ISL_FACTS:
		isl_put_facts(w, &signal->facts);
		break;
	case ISL_SEALED_SIGNAL:
		isl_put(w, signal->count, COUNT_SIZE);
		break;
	default:
		isl_put(w, signal->nonce, 4);
	}
	isl_put_bytes(w, signal->sealed);
}
