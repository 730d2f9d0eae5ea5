/* Messages and mail from this member. */
#include "room_parts.h"

static isl_chain make_message(isl_room *room, const uint32_t *term, isl_bytes header, isl_bytes body)
{
	uint8_t buffer[ISL_MAIL_OVERHEAD];
	isl_writer envelope = isl_write(buffer, sizeof buffer);
	if (term)
		isl_put_control(&envelope, &(isl_control){.kind = ISL_CONTROL_MAIL, .number = *term, .channel = ISL_GAME_CHANNEL});
	else
		isl_put(&envelope, ISL_GAME_CHANNEL, 1);
	const isl_bytes pieces[] = {isl_written(&envelope), header, body};
	return isl_mesh_make_entry(&room->mesh, term ? ISL_FRAME_CONTROL : ISL_FRAME_MESSAGE, pieces, sizeof pieces / sizeof *pieces);
}

isle_lan_result isl_room_send(isl_room *room, isl_id to, const uint32_t *term, isl_bytes header, isl_bytes body)
{
	size_t size = header.size + body.size;
	isl_make_way(room, to, ISL_MAIL_OVERHEAD + size);
	if (room->review_due)
		isl_review(room);
	if (isl_must_wait(room, to, ISL_MAIL_OVERHEAD + size))
		return ISLE_LAN_BUSY;
	if (!isl_room_active(room))
		return ISLE_LAN_OK;

	isle_lan_result result = ISLE_LAN_OK;
	isl_chain entry = make_message(room, term, header, body);
	EACH_CONTACT(c, &room->contacts) {
		if (!isl_is_recipient(c, to))
			continue;
		if (size > c->peer->hello.max_message)
			result = ISLE_LAN_TOO_LARGE;
		else
			isl_mesh_queue(c->peer, entry, ISL_IN_TURN);
	}
	isl_mesh_release_entry(&room->mesh, entry);
	return result;
}
