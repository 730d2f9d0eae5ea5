/* Leaving the room. */
#include "room_parts.h"

enum { LAST_WORDS = 3 };

static bool carries_for_me(const isl_room *room, const isl_peer *carrier)
{
	EACH_PEER(peer, room)
		if (peer->linked && peer->contact.path.via == carrier->id)
			return true;
	return false;
}

static void queue_leave(isl_room *room, isl_peer *peer)
{
	if (!peer->contact.leave_sent)
		isl_queue_control(room, peer, (isl_control){.kind = ISL_LEAVE, .number = room->leave_reason});
	peer->contact.leave_sent = true;
}

/* Links on a detour go first, while their carriers still listen. */
static void end_all_links(isl_room *room, int resends)
{
	for (int direct = 0; direct <= 1; direct++) {
		EACH_PEER(peer, room) {
			if (!peer->linked || (!direct && !peer->contact.path.via))
				continue;
			queue_leave(room, peer);
			for (int i = 0; i < resends; i++) {
				isl_link_resend_all(&peer->link);
				isl_flush_peer(room, peer, ISL_WINDOW + 1); /* an ack and a state may take one */
			}
			for (int i = 0; i < LAST_WORDS; i++)
				isl_send_close(room, peer, ISL_BROKEN);
			isl_end_link(room, peer, ISL_BROKEN);
		}
	}
	room->phase = ISL_ENDED;
}

void isl_tick_leave(isl_room *room)
{
	isl_ms elapsed = room->now - room->leaving_since;
	bool waiting = false;
	EACH_PEER(peer, room) {
		if (!peer->linked)
			continue;
		bool needed = elapsed < LEAVE_CARRIERS && carries_for_me(room, peer);
		if (!needed && peer->contact.arrive_sent)
			queue_leave(room, peer);
		else if (!needed)
			isl_close_link(room, peer, ISL_LEFT);
		waiting = waiting || peer->linked;
	}
	if (!waiting || elapsed >= LEAVE_TIMEOUT)
		end_all_links(room, 0);
}

void isl_room_leave(isl_room *room, isl_reason reason, isle_lan_result error)
{
	if (!isl_room_active(room))
		return;
	room->phase = ISL_LEAVING;
	room->leave_reason = reason;
	room->error = error;
	room->leaving_since = room->now;
	isl_tick_leave(room);
}

void isl_room_abandon(isl_room *room)
{
	if (room->phase == ISL_LEAVING)
		end_all_links(room, LAST_WORDS);
}
