/* Messages and mail from this member. */
#include "room_parts.h"

static bool is_recipient(const isl_contact *c, isl_id to)
{
	bool addressed = to == 0 || to == c->id;
	return addressed && c->arrived && isl_has_channel(&c->peer->hello.channels, ISL_GAME_CHANNEL);
}

static bool is_full_recipient(const isl_contact *c, isl_id to) { return is_recipient(c, to) && !isl_link_has_space(&c->peer->link); }

static bool any_full_recipient(const isl_room *room, isl_id to)
{
	EACH_CONTACT(c, &room->contacts)
		if (is_full_recipient(c, to))
			return true;
	return false;
}

/* A stuck member loses its link before it holds up messages to the others. */
static void end_stuck_links(isl_room *room, isl_id to, size_t size)
{
	EACH_CONTACT(c, &room->contacts) {
		bool in_the_way = is_full_recipient(c, to) || !isl_mesh_has_space(&room->mesh, size);
		if (in_the_way && isl_link_stuck_for(&c->peer->link, isl_room_now(room)) >= STUCK_TIME) {
			isl_end_link(room, c, ISL_BROKEN);
			room->review_due = true;
		}
	}
}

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
	end_stuck_links(room, to, ISL_MAIL_OVERHEAD + size);
	bool held_back = any_full_recipient(room, to);
	if (room->review_due)
		isl_review(room);
	if (held_back || !isl_mesh_has_space(&room->mesh, ISL_MAIL_OVERHEAD + size))
		return ISLE_LAN_BUSY;
	if (!isl_room_active(room))
		return ISLE_LAN_OK;

	isle_lan_result result = ISLE_LAN_OK;
	isl_chain entry = make_message(room, term, header, body);
	EACH_CONTACT(c, &room->contacts) {
		if (!is_recipient(c, to))
			continue;
		if (size > c->peer->hello.max_message)
			result = ISLE_LAN_TOO_LARGE;
		else
			isl_mesh_queue(c->peer, entry);
	}
	isl_mesh_release_entry(&room->mesh, entry);
	return result;
}
