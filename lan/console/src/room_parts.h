/* What the files of a room share, above the election. Each calls only those above it. */
#ifndef ISL_ROOM_PARTS_H
#define ISL_ROOM_PARTS_H

#include "room.h"
#include "room_timers.h"

/* A member that is leaving tells its game nothing more. */
static inline void isl_emit(const isl_room *room, isl_event event)
{
	if (isl_room_active(room))
		room->io.event(room->io.user, &event);
}

/* room_members.c */
/* Tells someone who has not joined who is in the room. */
void isl_answer_probe(isl_room *room, const isl_probe *probe);

/* room_player.c */
/* Gives a member that has just arrived our JOIN and our last state. */
void isl_introduce_self(isl_room *room, isl_contact *c);

/* room_arrive.c */
void isl_greet(isl_room *room);
void isl_name_host(isl_room *room);

/* room_leave.c */
/* Drops the contact of a link that has ended. */
void isl_forget(isl_room *room, isl_contact *c, isl_reason why);
/* Ends a link for a reason of our own, and tells the other end. */
void isl_end_link(isl_room *room, isl_contact *c, isl_reason why);
/* Takes leave on each link, and ends the room when none is left. */
void isl_review_leaving(isl_room *room);

/* room_split.c */
/* Ends the links of members that have gone over to another host, so that the members of one room agree on who is in it. */
void isl_drop_strays(isl_room *room);
void isl_watch_split(isl_room *room);

/* room_pressure.c: `to` is one member, or 0 for all, and `size` is that of the entry. */
bool isl_is_recipient(const isl_contact *c, isl_id to);
/* Ends the links that would hold up a message to others for too long. */
void isl_make_way(isl_room *room, isl_id to, size_t size);
bool isl_must_wait(const isl_room *room, isl_id to, size_t size);
/* Whether a message to all would have to wait for this member. */
bool isl_is_in_the_way(const isl_room *room, const isl_contact *c, size_t size);

/* room_review.c */
/* Brings this member's stand up to date, and tells whom it concerns. */
void isl_review(isl_room *room);

/* room_receive.c */
/* Acts on the mesh's reports. After it the mesh has none, and every link has a contact. */
void isl_take_reports(isl_room *room);

#endif
