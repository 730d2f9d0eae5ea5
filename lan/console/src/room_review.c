/* Works out where this member stands, and tells the others and the game. */
#include "room_parts.h"

/* Each step but the last few strikes a member off the line. */
enum { MAX_STEPS = 4 * ISL_MAX_MEMBERS };

size_t isl_line_of(const isl_roster *roster, isl_id *line)
{
	size_t size = 0;
	for (int guests = 0; guests <= 1; guests++)
		for (int i = 0; i < roster->count; i++)
			if (roster->seats[i].guest == guests)
				line[size++] = roster->seats[i].id;
	return size;
}

bool isl_room_hosts_term(const isl_room *room, uint32_t term) { return isl_is_host(room) && room->roster.term == term; }

void isl_stand_changed(isl_room *room)
{
	EACH_PEER(peer, room)
		peer->contact.told = false;
}

void isl_choose(isl_room *room, isl_id choice)
{
	if (room->choice != choice)
		isl_stand_changed(room);
	room->choice = choice;
}

static uint32_t since(const isl_room *room, isl_ms then) { return (uint32_t)isl_min(room->now - then, UINT32_MAX); }

static isl_control stand(isl_room *room)
{
	if (!isl_is_host(room)) {
		const isl_peer *choice = isl_find_peer(room, room->choice);
		return (isl_control){.kind = ISL_STATUS, .number = room->choice, .address = choice ? choice->addresses[0] : (isl_address){0, 0}};
	}
	room->roster.served = since(room, room->served_since);
	room->roster.present = since(room, room->present_since);
	for (isl_seat *seat = room->roster.seats; seat < room->roster.seats + room->roster.count; seat++) {
		const isl_peer *peer = isl_find_linked(room, seat->id);
		if (seat->id == room->id)
			seat->address = (isl_address){0, 0};
		else if (peer && peer->addresses[0].port)
			seat->address = peer->addresses[0];
	}
	return (isl_control){.kind = ISL_ROSTER, .roster = &room->roster};
}

void isl_announce(isl_room *room)
{
	isl_chain entry = 0;
	EACH_PEER(peer, room) {
		if (!peer->linked || peer->contact.told || room->doubt_since)
			continue;
		if (!entry)
			entry = isl_make_control(room, stand(room));
		isl_link_queue(&peer->link, entry);
		peer->contact.told = true;
	}
	isl_chain_release(&room->outgoing, &entry);
}

static void greet(isl_room *room, isl_peer *peer)
{
	isl_contact *contact = &peer->contact;
	if (!contact->arrive_sent && contact->told && room->seated && contact->choice == room->choice &&
	    isl_find_seat(&room->roster, peer->id) >= 0) {
		isl_queue_control(room, peer, (isl_control){.kind = ISL_ARRIVE});
		contact->arrive_sent = true;
	}
	if (contact->arrive_sent && contact->arrive_received) {
		contact->arrived = true;
		isl_emit(room, (isl_event){.kind = ISL_EVENT_ARRIVED, .member = peer->id});
		isl_introduce(room, peer);
	}
}

static void name_host(isl_room *room)
{
	const isl_peer *host = isl_find_linked(room, room->choice);
	if (!room->seated || (room->named_host == room->choice && room->named_term == room->roster.term))
		return;
	if (isl_is_host(room) || (host && host->contact.arrived)) {
		room->named_host = room->choice;
		room->named_term = room->roster.term;
		room->phase = ISL_JOINED;
		isl_emit(room, (isl_event){.kind = ISL_EVENT_HOST, .member = room->named_host, .number = room->named_term});
	}
}

void isl_review(isl_room *room)
{
	for (int step = 0; step < MAX_STEPS && isl_room_active(room); step++)
		if (!(isl_is_host(room) ? isl_lead(room) : isl_follow(room)))
			break;
	if (!isl_room_active(room))
		return;
	isl_announce(room);
	EACH_PEER(peer, room)
		if (peer->linked && !peer->contact.arrived)
			greet(room, peer);
	name_host(room);
}
