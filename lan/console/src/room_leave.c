/* Members that go, and this member's own leaving. */
#include "room_parts.h"

/* How often a member that cannot wait for acks sends what is unconfirmed. */
enum { LAST_RESENDS = 3 };

void isl_forget(isl_room *room, isl_contact *c, isl_reason why)
{
	c->peer = NULL;
	if (isl_room_stage(room) == ISL_LEAVING) {
		room->farewell.unconfirmed = room->farewell.unconfirmed || why != ISL_LEFT;
		return;
	}
	if (c->arrived)
		isl_emit(room, (isl_event){.kind = ISL_EVENT_LEFT, .member = c->id});
	if (room->named.id == c->id)
		room->named.id = 0;
	isl_lose(&room->election, c, why);
}

void isl_end_link(isl_room *room, isl_contact *c, isl_reason why)
{
	isl_mesh_end(&room->mesh, c->peer, why);
	isl_forget(room, c, why);
}

static void send_leave(isl_room *room, isl_contact *c)
{
	if (!c->leave_sent)
		isl_tell(&room->mesh, c, (isl_control){.kind = ISL_CONTROL_LEAVE, .number = room->farewell.reason});
	c->leave_sent = true;
}

static void abandon(isl_room *room, isl_contact *c, int resends)
{
	send_leave(room, c);
	for (int i = 0; i < resends; i++)
		isl_mesh_resend_all(&room->mesh, c->peer);
	isl_mesh_abandon(&room->mesh, c->peer, ISL_BROKEN);
	isl_forget(room, c, ISL_BROKEN);
}

/* Links on a detour go first, while their relays still listen. */
static void end_room(isl_room *room, int resends)
{
	EACH_CONTACT(c, &room->contacts)
		if (c->peer->route.path.via)
			abandon(room, c, resends);
	EACH_CONTACT(c, &room->contacts)
		abandon(room, c, resends);
	isl_mesh_set_stage(&room->mesh, ISL_ENDED);
}

void isl_review_leaving(isl_room *room)
{
	isl_ms elapsed = isl_room_now(room) - room->farewell.since;
	EACH_CONTACT(c, &room->contacts) {
		/* A relay gets its LEAVE last, so that ours can still pass through it. */
		if (elapsed < LEAVE_TIME / 2 && isl_mesh_relays(&room->mesh, c->peer))
			continue;
		if (c->greeted)
			send_leave(room, c);
		else
			isl_end_link(room, c, ISL_LEFT);
	}
	if (!isl_next_contact(&room->contacts, NULL) || elapsed >= LEAVE_TIME)
		end_room(room, 0);
}

void isl_room_leave(isl_room *room, isl_reason reason, isle_lan_result cause)
{
	if (!isl_room_active(room))
		return;
	isl_mesh_set_stage(&room->mesh, ISL_LEAVING);
	room->farewell = (isl_farewell){.reason = reason, .cause = cause, .since = isl_room_now(room)};
	isl_review_leaving(room);
}

void isl_room_abandon(isl_room *room)
{
	if (isl_room_stage(room) == ISL_LEAVING)
		end_room(room, LAST_RESENDS);
}
