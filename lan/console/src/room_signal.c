/* The handshake, and the other datagrams that belong to no link. */
#include "room_parts.h"

enum { CHANNEL_BYTE = ISL_GAME_CHANNEL / 8, CHANNEL_BIT = 1 << ISL_GAME_CHANNEL % 8 };

void isl_send_signal(isl_room *room, isl_path path, isl_signal signal)
{
	uint8_t buffer[ISL_PADDED_SIGNAL];
	isl_writer w = isl_write(buffer, sizeof buffer);
	signal.version = ISL_VERSION;
	signal.from = room->id;
	signal.room = room->name;
	isl_put_signal(&w, &signal);
	isl_send_on(room, path, isl_written(&w));
}

void isl_send_hello(isl_room *room, isl_path path, isl_id to, isl_key key, isl_key echo)
{
	isl_signal hello = {.kind = ISL_HELLO, .key = key, .echo = echo, .to = to, .window = ISL_WINDOW, .largest = ISL_MAX_MESSAGE};
	hello.channels[CHANNEL_BYTE] = CHANNEL_BIT;
	isl_send_signal(room, path, hello);
}

static bool has_key(const isl_room *room, const isl_peer *peer) { return peer->key && room->now < peer->key_until; }

isl_key isl_handshake_key(isl_room *room, isl_peer *peer)
{
	if (!has_key(room, peer))
		peer->key = isl_new_key(room);
	peer->key_until = room->now + KEY_LIFE;
	return peer->key;
}

static void refuse(isl_room *room, isl_path to, isl_key key, uint8_t cause)
{
	if (room->phase == ISL_JOINED && isl_allow(&room->stranger_replies, room->now))
		isl_send_signal(room, to, (isl_signal){.kind = ISL_REFUSE, .key = key, .cause = cause});
}

static void open_link(isl_room *room, isl_peer *peer, isl_path from, const isl_signal *hello)
{
	if (peer->linked) {
		isl_end_link(room, peer, ISL_BROKEN);
		if (peer->contact.arrived)
			isl_doubt(room);
	}
	isl_link_open(&peer->link, room->now, peer->key, hello, &room->outgoing, &room->incoming);
	memset(&peer->contact, 0, sizeof peer->contact);
	peer->contact.path = from;
	peer->contact.guest = hello->guest;
	peer->contact.has_channel = (hello->channels[CHANNEL_BYTE] & CHANNEL_BIT) != 0;
	peer->contact.largest_message = hello->largest;
	peer->contact.doubt_packet = peer->link.next_packet;
	peer->linked = true;
	peer->key = 0;
	peer->dial_until = peer->unanswered_since = 0;
	peer->last_end = ISL_NO_REASON;
	isl_learn_address(peer, from.address, true);
	isl_review(room);
}

static bool in_my_room(const isl_room *room, const isl_signal *signal) { return strcmp(signal->room.text, room->name.text) == 0; }

/* Keeps a link that works against a HELLO from somewhere else, since ids are no secret.
 * If the member really has started anew, the ping finds that out. */
static bool defend(const isl_room *room, isl_peer *peer, isl_path from)
{
	const isl_path *path = &peer->contact.path;
	bool same_path = from.via == path->via && (from.via || isl_same_address(from.address, path->address));
	if (!peer->contact.arrived || same_path || isl_link_overdue(&peer->link, room->now) >= DETOURS_OVERDUE)
		return false;
	peer->link.ping_due = peer->link.ping_due || !peer->link.waiting_since;
	return true;
}

static void on_hello(isl_room *room, isl_path from, const isl_signal *hello)
{
	if (hello->to != room->id || !in_my_room(room, hello))
		return;
	if (hello->fingerprint != 0) {
		refuse(room, from, hello->key, ISL_OTHER_FINGERPRINT);
		return;
	}
	isl_peer *peer = isl_find_peer(room, hello->from);
	if (peer && peer->linked && (peer->link.their_key == hello->key || defend(room, peer, from)))
		return;
	if (hello->echo != 0) {
		if (peer && has_key(room, peer) && hello->echo == peer->key && room->now >= peer->left_until)
			open_link(room, peer, from, hello);
		return;
	}
	bool known = peer && (peer->linked || room->now < peer->dial_until);
	if (!isl_allow(known ? &room->member_replies : &room->stranger_replies, room->now))
		return;
	peer = isl_know_peer(room, hello->from, false);
	if (peer)
		isl_send_hello(room, from, peer->id, isl_handshake_key(room, peer), hello->key);
}

static isl_listed listed_at(const isl_room *room, int index)
{
	isl_listed member = {.id = room->roster.seats[index].id, .address = room->roster.seats[index].address};
	const isl_peer *peer = isl_find_linked(room, member.id);
	if (member.id == room->id)
		return (isl_listed){.id = room->id, .player = room->player};
	if (peer) {
		member.player = peer->contact.player;
		member.address = peer->addresses[0];
	}
	return member;
}

static void on_probe(isl_room *room, isl_path from, const isl_signal *probe, size_t size)
{
	uint8_t buffer[ISL_MAX_OWN_DATAGRAM];
	isl_writer w = isl_write(buffer, size < sizeof buffer ? size : sizeof buffer);
	isl_signal info = {.version = ISL_VERSION, .kind = ISL_INFO, .key = probe->key, .first = probe->first, .from = room->id};
	if (!isl_allow(&room->stranger_replies, room->now))
		return;
	info.room = room->name;
	info.host = room->seated ? room->choice : 0;
	info.max_members = room->roster.max_members;
	info.total = room->roster.count;
	isl_put_signal(&w, &info);
	isl_bytes whole = isl_written(&w);
	for (int i = probe->first; i < room->roster.count && !w.full; i++) {
		isl_listed member = listed_at(room, i);
		isl_put_listed(&w, &member);
		if (!w.full)
			whole = isl_written(&w);
	}
	isl_send_on(room, from, whole);
}

static isl_seed *find_seed(isl_room *room, isl_key key)
{
	for (size_t i = 0; i < room->seed_count; i++)
		if (room->seeds[i].key == key)
			return &room->seeds[i];
	return NULL;
}

static void on_info(isl_room *room, isl_path from, const isl_signal *info)
{
	isl_seed *seed = find_seed(room, info->key);
	if (!seed || info->from == room->id || !in_my_room(room, info))
		return;
	seed->answered = info->from;
	isl_room_advertised(room, info->from, from.address, info->max_members);
}

static void on_refuse(isl_room *room, const isl_signal *refusal)
{
	bool mine = find_seed(room, refusal->key) != NULL;
	EACH_PEER(peer, room)
		mine = mine || (has_key(room, peer) && peer->key == refusal->key);
	if (mine && refusal->cause == ISL_OTHER_VERSION)
		room->refusal = ISLE_LAN_OTHER_VERSION;
	else if (mine && refusal->cause == ISL_OTHER_FINGERPRINT)
		room->refusal = ISLE_LAN_OTHER_GAME;
}

void isl_on_signal(isl_room *room, isl_path from, isl_bytes datagram)
{
	isl_signal signal;
	if (!isl_parse_signal(datagram, &signal))
		return;
	bool direct = from.via == 0;
	if (signal.version != ISL_VERSION && signal.kind != ISL_REFUSE) {
		if (direct)
			refuse(room, from, signal.key, ISL_OTHER_VERSION);
	} else if (signal.kind == ISL_CHALLENGE || signal.kind == ISL_RESPONSE) {
		isl_on_path_signal(room, from, &signal);
	} else if (!isl_room_active(room)) {
		return;
	} else if (signal.kind == ISL_HELLO && (direct || signal.from == from.target)) {
		on_hello(room, from, &signal);
	} else if (signal.kind == ISL_PROBE && direct) {
		on_probe(room, from, &signal, datagram.size);
	} else if (signal.kind == ISL_INFO && direct) {
		on_info(room, from, &signal);
	} else if (signal.kind == ISL_REFUSE && direct) {
		on_refuse(room, &signal);
	}
}
