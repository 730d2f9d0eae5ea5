/* What another member says: its controls, messages and states. */
#include "room_parts.h"

void isl_on_state(isl_room *room, isl_peer *peer, uint32_t sequence, isl_bytes body)
{
	isl_contact *contact = &peer->contact;
	isl_state *early = &contact->early_state;
	if (isl_check_state(body) != ISL_VALID || (contact->state_delivered && !isl_after(sequence, contact->delivered_sequence)))
		return;
	if (contact->player.actor) {
		contact->state_delivered = true;
		contact->delivered_sequence = sequence;
		isl_emit(room, (isl_event){ISL_EVENT_STATE, peer->id, sequence, body, &contact->player});
	} else if (early->size == 0 || isl_after(sequence, early->sequence)) {
		early->sequence = sequence;
		early->size = (uint8_t)body.size;
		memcpy(early->body, body.data, body.size);
	}
}

static void on_join(isl_room *room, isl_peer *peer, const isl_player *player)
{
	isl_state *early = &peer->contact.early_state;
	peer->contact.player = *player;
	isl_on_state(room, peer, early->sequence, isl_span(early->body, early->size));
	early->size = 0;
}

static void on_message(isl_room *room, const isl_peer *peer, uint8_t channel, isl_bytes data)
{
	if (channel == ISL_GAME_CHANNEL && data.size <= ISL_MAX_MESSAGE)
		isl_emit(room, (isl_event){.kind = ISL_EVENT_MESSAGE, .member = peer->id, .data = data});
}

/* What the sender calls loopback is its own machine. */
static isl_address as_seen_here(const isl_peer *sender, isl_address address)
{
	if (isl_is_loopback(address.ip))
		address.ip = sender->addresses[0].ip;
	return address.ip ? address : (isl_address){0, 0};
}

static void on_status(isl_room *room, isl_peer *peer, const isl_control *status)
{
	isl_contact *contact = &peer->contact;
	if (contact->claims)
		contact->claimed_until = room->now;
	contact->choice = status->number;
	contact->said_roster = contact->claims = contact->full_sent = false;
	isl_want(room, status->number, as_seen_here(peer, status->address));
}

static void on_roster(isl_room *room, isl_peer *peer)
{
	isl_contact *contact = &peer->contact;
	isl_id line[ISL_MAX_MEMBERS];
	for (int i = 0; i < contact->roster.count; i++)
		contact->roster.seats[i].address = as_seen_here(peer, contact->roster.seats[i].address);
	contact->claims = isl_line_of(&contact->roster, line) > 0 && line[0] == peer->id;
	contact->choice = peer->id;
	contact->said_roster = true;
	contact->roster_taken = contact->yield_sent = false;
	contact->roster_at = room->now;
}

static void on_membership(isl_room *room, isl_peer *peer, const isl_control *control)
{
	if (control->kind == ISL_STATUS)
		on_status(room, peer, control);
	else if (control->kind == ISL_ROSTER)
		on_roster(room, peer);
	else if (control->kind == ISL_ARRIVE)
		peer->contact.arrive_received = true;
	else if (control->kind == ISL_YIELD && isl_room_hosts_term(room, control->number) && isl_claims(peer))
		isl_yield(room, peer->id);
	else if (control->kind == ISL_FULL && room->choice == peer->id && !room->seated)
		isl_room_leave(room, ISL_ROOM_FULL, ISLE_LAN_ROOM_FULL);
	isl_review(room);
}

/* False if the entry breaks the rules. */
static bool on_control(isl_room *room, isl_peer *peer, isl_bytes entry)
{
	isl_control control;
	if (!isl_parse_control(entry, &control, &peer->contact.roster))
		return false;
	if (control.kind == ISL_LEAVE) {
		isl_close_link(room, peer, ISL_LEFT);
		isl_review(room);
	} else if (!isl_room_active(room) || control.kind < ISL_STATUS || control.kind > ISL_LEAVE) {
		return true;
	} else if (control.kind <= ISL_ARRIVE) {
		on_membership(room, peer, &control);
	} else if (!peer->contact.arrived) {
		return false;
	} else if (control.kind == ISL_JOIN) {
		on_join(room, peer, &control.player);
	} else if (control.kind == ISL_FIRST_STATE) {
		isl_on_state(room, peer, control.number, control.data);
	} else if (isl_room_hosts_term(room, control.number)) {
		on_message(room, peer, control.channel, control.data);
	}
	return true;
}

void isl_read_stream(isl_room *room, isl_peer *peer)
{
	isl_bytes entry;
	while (peer->linked) {
		uint8_t type = isl_link_next_entry(&peer->link, peer->contact.arrived ? ISL_MAX_ENTRY : ISL_MAX_CONTROL, room->entry, &entry);
		bool valid = !peer->link.failed;
		if (type == ISL_FRAME_CONTROL)
			valid = on_control(room, peer, entry);
		else if (type == ISL_FRAME_MESSAGE && peer->contact.arrived)
			on_message(room, peer, entry.data[0], isl_span(entry.data + 1, entry.size - 1));
		else if (type == ISL_FRAME_MESSAGE)
			valid = !isl_room_active(room);
		else if (valid)
			return;
		if (!valid) {
			isl_close_link(room, peer, ISL_BROKEN);
			isl_review(room);
		}
	}
}
