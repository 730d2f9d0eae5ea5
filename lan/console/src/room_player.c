/* This member as a player: its JOIN and its states. */
#include "room_parts.h"

static void send_join(isl_room *room, const isl_contact *c) { isl_tell(&room->mesh, c, (isl_control){.kind = ISL_CONTROL_JOIN, .player = room->own.player}); }

/* The first state on a link goes in the stream, so that later messages find the player there. If it would wait there, it
 * goes in a frame too, as do the next, since a member ignores carried states until it has had a first. Whichever
 * copy comes second is refused as stale. */
static void offer_state(isl_room *room, isl_contact *c)
{
	const isl_kept_state *own = &room->own.state;
	isl_bytes body = isl_span(own->body, own->size);
	bool would_wait = isl_link_backlog(&c->peer->link) > isl_blocks_for(ISL_MAX_SEGMENT) || !isl_link_has_credit_for(&c->peer->link, body.size);
	c->first_state_waits = would_wait && (c->first_state_waits || !c->state_streamed);
	if (c->first_state_waits)
		isl_mesh_offer_state_straight(c->peer, isl_state_of(own));
	else if (c->state_streamed)
		isl_mesh_offer_state(&room->mesh, c->peer, isl_state_of(own));
	if (!c->state_streamed)
		isl_tell(&room->mesh, c, (isl_control){.kind = ISL_CONTROL_STATE, .number = own->sequence, .clock = own->clock, .data = body});
	c->state_streamed = true;
}

void isl_introduce_self(isl_room *room, isl_contact *c)
{
	isl_own_state *own = &room->own;
	bool fresh = own->state.size && isl_room_now(room) < own->sent_at + ISL_TIMEOUT;
	/* It may have the state from its last link, or from a carrier until it learnt of that link's end. */
	bool carried_meanwhile = c->peer->ended_at && isl_mesh_has_carried(&room->mesh, own->state.sequence);
	bool may_have_it = own->sent_at <= c->peer->ended_at || carried_meanwhile;
	if (own->player.actor)
		send_join(room, c);
	if (fresh && !may_have_it)
		offer_state(room, c);
	else
		own->repeats = 0; /* so that it gets the game's next */
}

void isl_room_set_player(isl_room *room, const isl_player *player)
{
	if (memcmp(player, &room->own.player, sizeof *player) == 0)
		return;
	room->own.player = *player;
	EACH_CONTACT(c, &room->contacts)
		if (c->arrived)
			send_join(room, c);
}

/* A game takes speed from the step between two states, so it must get a repeat to see the stop, even under loss. After that
 * it needs only enough to keep the player. */
static bool thins_out(isl_own_state *own, isl_ms now, isl_bytes body)
{
	if (!isl_equal(body, isl_state_of(&own->state).body)) {
		own->repeats = 0;
		return false;
	}
	if (own->repeats < STILL_REPEATS) {
		own->repeats++;
		return false;
	}
	return now < own->sent_at + STILL_PACE;
}

void isl_room_send_state(isl_room *room, isl_bytes body)
{
	isl_own_state *own = &room->own;
	if (thins_out(own, isl_room_now(room), body))
		return;
	own->sent_at = isl_room_now(room);
	own->state.sequence++;
	own->state.clock = (uint32_t)own->sent_at;
	own->state.size = (uint8_t)body.size;
	memcpy(own->state.body, body.data, body.size);
	EACH_CONTACT(c, &room->contacts)
		if (c->arrived)
			offer_state(room, c);
}
