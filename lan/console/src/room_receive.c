/* What the mesh reports: links that come and go, and the controls, messages and states on them. */
#include "room_parts.h"

static void end_and_review(isl_room *room, isl_contact *c, isl_reason why)
{
	isl_end_link(room, c, why);
	room->review_due = true;
}

/* Takes a state from a frame or from the stream. Only here are its bytes read as the game's fields. */
static void on_state(const isl_room *room, isl_contact *c, uint32_t sequence, isl_bytes body)
{
	isl_kept_state *held = &c->held_state;
	bool stale = c->has_state && !isl_after(sequence, c->sequence);
	if (stale || isl_check_state(body) != ISL_VALID)
		return;
	if (c->player.actor) {
		c->has_state = true;
		c->sequence = sequence;
		isl_emit(room, (isl_event){ISL_EVENT_STATE, c->id, sequence, body, &c->player});
	} else if (held->size == 0 || isl_after(sequence, held->sequence)) {
		held->sequence = sequence;
		held->size = (uint8_t)body.size;
		memcpy(held->body, body.data, body.size);
	}
}

static void on_join(const isl_room *room, isl_contact *c, const isl_player *player)
{
	isl_kept_state *held = &c->held_state;
	c->player = *player;
	if (held->size > 0)
		on_state(room, c, held->sequence, isl_span(held->body, held->size));
	held->size = 0;
}

static void deliver(const isl_room *room, const isl_contact *from, uint8_t channel, isl_bytes data)
{
	if (channel == ISL_GAME_CHANNEL && data.size <= ISL_MAX_MESSAGE)
		isl_emit(room, (isl_event){.kind = ISL_EVENT_MESSAGE, .member = from->id, .data = data});
}

/* JOIN, STATE and MAIL, which only a member may send. */
static void on_members_control(isl_room *room, isl_contact *c, const isl_control *control)
{
	if (!c->arrived)
		end_and_review(room, c, ISL_BROKEN);
	else if (control->kind == ISL_CONTROL_JOIN)
		on_join(room, c, &control->player);
	else if (control->kind == ISL_CONTROL_STATE)
		on_state(room, c, control->number, control->data);
	else if (isl_room_hosts_term(room, control->number))
		deliver(room, c, control->channel, control->data);
}

static void on_control(isl_room *room, isl_contact *c, isl_bytes entry)
{
	isl_control control;
	if (!isl_parse_control(entry, &control, &c->standing.roster)) {
		end_and_review(room, c, ISL_BROKEN); /* skipping it would leave a silent gap */
		return;
	}
	if (!isl_room_active(room) && control.kind != ISL_CONTROL_LEAVE)
		return;
	/* The election is reviewed at once, since the next entry may rely on it, as a new host's message does on its roster. */
	switch (control.kind) {
	case ISL_CONTROL_STATUS:
	case ISL_CONTROL_ROSTER:
	case ISL_CONTROL_YIELD:
	case ISL_CONTROL_FULL:
		isl_hear(&room->election, c, &control);
		isl_review(room);
		break;
	case ISL_CONTROL_ARRIVE:
		c->greeted_us = true;
		isl_review(room);
		break;
	case ISL_CONTROL_JOIN:
	case ISL_CONTROL_STATE:
	case ISL_CONTROL_MAIL:
		on_members_control(room, c, &control);
		break;
	case ISL_CONTROL_LEAVE:
		end_and_review(room, c, ISL_LEFT); /* the CLOSE confirms it */
		break;
	default: /* from a later release */
		break;
	}
}

static void on_message(isl_room *room, isl_contact *c, isl_bytes entry)
{
	if (c->arrived)
		deliver(room, c, entry.data[0], isl_span(entry.data + 1, entry.size - 1));
	else if (isl_room_active(room))
		end_and_review(room, c, ISL_BROKEN);
}

static void on_up(isl_room *room, isl_contact *c, isl_peer *peer)
{
	memset(c, 0, sizeof *c);
	c->id = peer->id;
	c->peer = peer;
	isl_meet(c);
	room->review_due = true;
}

static void on_down(isl_room *room, isl_contact *c, const isl_report *report)
{
	isl_forget(room, c, report->of.down.reason);
	if (report->of.down.disowned && c->arrived)
		isl_doubt(&room->election);
	room->review_due = true;
}

void isl_room_discovered(isl_room *room, isl_sighting sighting)
{
	if (isl_room_stage(room) == ISL_JOINING && sighting.max_members > room->election.capacity)
		isl_room_leave(room, ISL_LEFT, ISLE_LAN_ROOM_TOO_LARGE);
	if (isl_room_active(room))
		isl_mesh_discovered(&room->mesh, sighting);
}

static isl_contact *contact_in(const isl_room *room, const isl_report *report)
{
	return &room->contacts.all[isl_mesh_slot_of(&room->mesh, report->peer)];
}

static void on_report(isl_room *room, const isl_report *report)
{
	switch (report->kind) {
	case ISL_REPORT_UP:
		on_up(room, contact_in(room, report), report->peer);
		break;
	case ISL_REPORT_MESSAGE:
		on_message(room, contact_in(room, report), report->of.entry);
		break;
	case ISL_REPORT_CONTROL:
		on_control(room, contact_in(room, report), report->of.entry);
		break;
	case ISL_REPORT_STATE:
		on_state(room, contact_in(room, report), report->of.state.sequence, report->of.state.body);
		break;
	case ISL_REPORT_MOVED:
		if (isl_hosting(&room->election))
			isl_roster_changed(&room->election); /* which has every member's address */
		break;
	case ISL_REPORT_DOWN:
		on_down(room, contact_in(room, report), report);
		break;
	case ISL_REPORT_PROBED:
		isl_answer_probe(room, &report->of.probe);
		break;
	case ISL_REPORT_SIGHTED:
		isl_room_discovered(room, report->of.sighting);
		break;
	case ISL_REPORT_REFUSED:
		isl_hear_refusal(&room->election, &report->of.refusal);
		break;
	}
}

void isl_take_reports(isl_room *room)
{
	isl_report report;
	while (isl_mesh_next(&room->mesh, &report))
		on_report(room, &report);
}
