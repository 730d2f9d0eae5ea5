/* A member that is not host: whom it chooses, and when it takes over or founds the room. */
#include "room_parts.h"

/* Returns whether that changed the choice, which calls for another look. */
static bool turn_to(isl_room *room, isl_id choice)
{
	bool changed = room->choice != choice;
	isl_choose(room, choice);
	return changed;
}

static void take_roster(isl_room *room, isl_contact *from)
{
	room->roster = from->roster;
	room->line_size = isl_line_of(&room->roster, room->line);
	room->waiting_since = room->now;
	from->roster_taken = true;
	if (!room->present_since)
		room->present_since = room->now;
}

static bool hoped_for(isl_room *room, isl_id id)
{
	const isl_peer *peer = isl_want(room, id, (isl_address){0, 0});
	return peer && peer->last_end != ISL_LEFT && peer->last_end != ISL_TIMED_OUT && room->now - peer->dial_began < HOPE;
}

static bool in_line(const isl_room *room, isl_id id)
{
	for (size_t i = 0; i < room->line_size; i++)
		if (room->line[i] == id)
			return true;
	return false;
}

static void take_over(isl_room *room)
{
	isl_roster *roster = &room->roster;
	uint8_t kept = 0;
	for (int i = 0; i < roster->count; i++) {
		isl_id id = roster->seats[i].id;
		if (id == room->id || (in_line(room, id) && (isl_find_linked(room, id) || hoped_for(room, id))))
			roster->seats[kept++] = roster->seats[i];
	}
	roster->count = kept;
	isl_become_host(room);
}

/* Whom to choose for the first of the line, or 0 to strike it off. */
static isl_id choice_for(isl_room *room, isl_id first)
{
	const isl_peer *peer = isl_find_linked(room, first);
	if (!peer)
		return hoped_for(room, first) ? first : 0;
	if (isl_claims(peer))
		return first;
	if (isl_claims(isl_find_peer(room, peer->contact.choice)))
		return peer->contact.choice;
	isl_ms wait = peer->contact.choice == room->id && first > room->id ? WAIT_MUTUAL : WAIT_FOR_FIRST;
	return room->now - room->waiting_since < wait ? first : 0;
}

static bool follow_line(isl_room *room)
{
	if (room->line[0] == room->id) {
		take_over(room);
		return true;
	}
	isl_id choice = choice_for(room, room->line[0]);
	if (choice)
		return turn_to(room, choice);
	memmove(room->line, room->line + 1, --room->line_size * sizeof *room->line);
	room->waiting_since = room->now;
	return true;
}

/* Whether a member with an empty line may found the room now. It may find that joining has failed. */
static bool may_found(isl_room *room)
{
	isl_ms unanswered_since = 0;
	if (room->now < room->listen_until)
		return false;
	EACH_PEER(peer, room) {
		if (peer->linked && (peer->contact.choice || !peer->link.heard_at) && room->now < room->listen_until + LISTEN_FOR_OTHERS)
			return false;
		if (peer->unanswered_since && (!unanswered_since || peer->unanswered_since < unanswered_since))
			unanswered_since = peer->unanswered_since;
	}
	if (room->phase != ISL_JOINING || (!room->refusal && !unanswered_since))
		return true;
	if (room->refusal || room->now - unanswered_since >= UNREACHABLE)
		isl_room_leave(room, ISL_LEFT, room->refusal ? room->refusal : ISLE_LAN_UNREACHABLE);
	return false;
}

static bool look_for_host(isl_room *room)
{
	if (isl_claims(isl_find_peer(room, room->choice)))
		return false;
	EACH_PEER(peer, room)
		if (isl_claims(peer))
			return turn_to(room, peer->id);
	isl_choose(room, 0);
	if (!may_found(room))
		return false;
	if (!room->roster.max_members) /* after a stall the limit stands, since smaller members may return */
		room->roster.max_members = room->capacity;
	room->roster.count = 1;
	room->roster.seats[0] = (isl_seat){.id = room->id};
	room->present_since = room->now;
	isl_become_host(room);
	return true;
}

bool isl_follow(isl_room *room)
{
	isl_peer *choice = isl_find_linked(room, room->choice);
	isl_contact *word = choice && choice->contact.said_roster ? &choice->contact : NULL;
	if (word && word->roster.max_members > room->capacity) {
		isl_room_leave(room, ISL_ROOM_FULL, ISLE_LAN_ROOM_TOO_LARGE);
		return false;
	}
	bool has_me = word && isl_find_seat(&word->roster, room->id) >= 0;
	if (has_me && (!word->roster_taken || (word->claims && !room->seated)))
		take_roster(room, word);
	if (has_me && word->claims) {
		room->seated = true;
		return false;
	}
	if (room->seated)
		room->waiting_since = room->now;
	room->seated = false;
	return room->line_size > 0 ? follow_line(room) : look_for_host(room);
}
