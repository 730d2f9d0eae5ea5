/* The host: seats, merges, and its doubt after it may have slept. */
#include "room_parts.h"

void isl_become_host(isl_room *room)
{
	room->roster.term = (uint32_t)room->io.random();
	room->served_since = room->now;
	room->seated = true;
	isl_choose(room, room->id);
	EACH_PEER(peer, room) {
		peer->seat_amiss_since = 0;
		peer->contact.yield_sent = peer->contact.full_sent = false;
	}
}

void isl_yield(isl_room *room, isl_id winner)
{
	room->line[0] = winner;
	room->line_size = 1 + isl_line_of(&room->roster, room->line + 1);
	room->waiting_since = room->now;
	room->doubt_since = 0;
	room->seated = false;
	isl_choose(room, winner);
}

void isl_restart_count(isl_room *room)
{
	room->served_since = room->present_since = room->now;
	room->doubt_since = 0;
	if (isl_is_host(room))
		isl_stand_changed(room);
}

void isl_doubt(isl_room *room)
{
	if (!isl_is_host(room) || room->doubt_since)
		return;
	room->doubt_since = room->now;
	EACH_PEER(peer, room) {
		peer->contact.doubt_packet = peer->link.next_packet;
		peer->link.ping_due = true;
	}
}

static bool still_in_doubt(isl_room *room)
{
	bool witnesses = false;
	EACH_PEER(peer, room) {
		if (!peer->linked || !peer->contact.arrived)
			continue;
		witnesses = true;
		if (!isl_after(peer->contact.doubt_packet, peer->link.largest_acked))
			room->doubt_since = 0;
	}
	if (room->doubt_since && (!witnesses || room->now - room->doubt_since >= DOUBT))
		isl_restart_count(room);
	return room->doubt_since != 0;
}

void isl_remove_seat(isl_room *room, isl_id id)
{
	isl_roster *roster = &room->roster;
	int index = isl_find_seat(roster, id);
	if (index < 0)
		return;
	roster->count--;
	memmove(roster->seats + index, roster->seats + index + 1, (size_t)(roster->count - index) * sizeof *roster->seats);
	isl_stand_changed(room);
}

static void add_seat(isl_room *room, isl_seat seat)
{
	isl_roster *roster = &room->roster;
	if (roster->count >= roster->max_members || isl_find_seat(roster, seat.id) >= 0)
		return;
	isl_peer *peer = isl_want(room, seat.id, seat.address);
	if (!peer)
		return;
	peer->seat_amiss_since = 0;
	roster->seats[roster->count++] = seat;
	isl_stand_changed(room);
}

static void free_unused_seats(isl_room *room)
{
	for (int i = room->roster.count - 1; i >= 0; i--) {
		isl_id id = room->roster.seats[i].id;
		isl_peer *peer = isl_find_peer(room, id);
		if (peer && peer->linked && peer->contact.choice == room->id)
			peer->seat_amiss_since = 0;
		else if (peer && !peer->seat_amiss_since)
			peer->seat_amiss_since = room->now;
		else if (peer ? room->now - peer->seat_amiss_since >= SEAT_GRACE : id != room->id)
			isl_remove_seat(room, id);
	}
}

static bool in_a_rivals_roster(const isl_room *room, isl_id id)
{
	EACH_PEER(rival, room)
		if (isl_claims(rival) && isl_find_seat(&rival->contact.roster, id) >= 0)
			return true;
	return false;
}

static bool asks_me(const isl_room *room, const isl_peer *peer) { return peer->linked && peer->contact.choice == room->id; }

static void seat_groups(isl_room *room)
{
	EACH_PEER(peer, room) {
		isl_contact *contact = &peer->contact;
		if (!asks_me(room, peer) || !contact->claimed_until || room->now - contact->claimed_until > GROUP_MEMORY)
			continue;
		contact->claimed_until = 0;
		for (int i = 0; i < contact->roster.count; i++)
			add_seat(room, contact->roster.seats[i]);
	}
}

static bool seat_may_come_free(const isl_room *room)
{
	EACH_PEER(peer, room)
		if (peer->seat_amiss_since && isl_find_seat(&room->roster, peer->id) >= 0)
			return true;
	return false;
}

static void seat_newcomers(isl_room *room)
{
	EACH_PEER(peer, room) {
		if (!asks_me(room, peer) || isl_find_seat(&room->roster, peer->id) >= 0 || in_a_rivals_roster(room, peer->id))
			continue;
		add_seat(room, (isl_seat){peer->id, peer->addresses[0], peer->contact.guest});
		if (isl_find_seat(&room->roster, peer->id) < 0 && !peer->contact.full_sent && !seat_may_come_free(room)) {
			isl_announce(room); /* it must know that it has no seat before it believes FULL */
			isl_queue_control(room, peer, (isl_control){.kind = ISL_FULL, .number = room->roster.max_members});
			peer->contact.full_sent = true;
		}
	}
}

static bool beats(const isl_room *room, const isl_contact *rival)
{
	isl_ms elapsed = room->now - rival->roster_at;
	isl_ms served_lead = room->now - room->served_since - (rival->roster.served + elapsed);
	if (rival->guest)
		return true;
	if (served_lead >= SERVED_MARGIN || served_lead <= -SERVED_MARGIN)
		return served_lead > 0;
	return room->now - room->present_since >= rival->roster.present + elapsed;
}

static bool decides_for(const isl_room *room, const isl_peer *peer) { return isl_claims(peer) && room->id < peer->id; }

/* Returns whether this member has yielded. */
static bool merge(isl_room *room)
{
	EACH_PEER(rival, room) {
		if (decides_for(room, rival) && !beats(room, &rival->contact)) {
			isl_yield(room, rival->id);
			return true;
		}
	}
	EACH_PEER(rival, room) {
		if (decides_for(room, rival) && !rival->contact.yield_sent) {
			isl_announce(room);
			isl_queue_control(room, rival, (isl_control){.kind = ISL_YIELD, .number = rival->contact.roster.term});
			rival->contact.yield_sent = true;
		}
	}
	return false;
}

bool isl_lead(isl_room *room)
{
	if (room->doubt_since && still_in_doubt(room))
		return false;
	if (merge(room))
		return true;
	seat_groups(room);
	free_unused_seats(room);
	seat_newcomers(room);
	return false;
}
