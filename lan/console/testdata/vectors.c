/* Reads "KIND HEX" lines, and answers each with "refused REASON", or with the bytes as it
 * would encode them and what they say, in the words of the golden vectors. */
#include "check.h"
#include "hex.h"
#include "wire.h"

#include <inttypes.h>

static uint8_t encoded[2048];
static char said[8192];
static size_t said_size;

#define SAY(...) (said_size += (size_t)snprintf(said + said_size, sizeof said - said_size, __VA_ARGS__))

static void say_hex(const char *label, isl_bytes bytes)
{
	SAY("%s", label);
	for (size_t i = 0; i < bytes.size; i++)
		SAY("%02x", bytes.data[i]);
}

static void say_address(isl_address a)
{
	if (a.port)
		SAY("%u.%u.%u.%u:%u", a.ip >> 24, a.ip >> 16 & 255, a.ip >> 8 & 255, a.ip & 255, a.port);
	else
		SAY("none");
}

static void say_refusal(const isl_signal *s)
{
	SAY(" cause=%u", s->cause);
	if (s->needed.known) {
		SAY(" fingerprint=%016" PRIx64, s->needed.fingerprint);
		say_hex(" text=", s->needed.text);
	}
}

static void say_features(const isl_signal *s)
{
	SAY("%s%s%s", s->nudges ? " nudges" : "", s->grants ? " grants" : "", s->far_detours ? " far" : "");
	SAY("%s%s", s->bundles ? " bundles" : "", s->wired ? " wired" : "");
	SAY("%s", s->polled_nudges ? " polled_nudges" : "");
	if (s->lanes)
		SAY(" lanes=%u", s->lanes);
	if (s->skills)
		SAY(" skills=%u", s->skills);
}

static void say_facts(const isl_facts *facts)
{
	SAY(" edition=%u author=%u timeout=%u", facts->edition.number, facts->edition.author, facts->timeout);
	for (isl_reader r = isl_read(facts->values); r.left > 0;) {
		isl_bytes key = isl_get_text(&r);
		isl_bytes value = isl_get_text(&r);
		SAY(" %.*s=%.*s", (int)key.size, (const char *)key.data, (int)value.size, (const char *)value.data);
	}
	SAY("%s", facts->door.locked ? " locked" : "");
	for (isl_reader r = isl_read(facts->door.passes); r.left > 0;) {
		SAY(" pass=%u", isl_get32(&r));
		say_hex("/", isl_take(&r, ISL_PASS_SIZE - ISL_ID_SIZE));
	}
	for (isl_reader r = isl_read(facts->door.removed); r.left > 0;)
		SAY(" removed=%u", isl_get32(&r));
}

static void say_hello(const isl_signal *s)
{
	const char *separator = "";
	SAY(" echo=%012" PRIx64 " from=%u to=%u fingerprint=%016" PRIx64, s->echo, s->from, s->to, s->fingerprint);
	SAY(" guest=%d window=%u largest=%u channels=", s->guest, s->window, s->max_message);
	for (int c = 0; c < 256; c++) {
		if (isl_has_channel(&s->channels, (uint8_t)c)) {
			SAY("%s%d", separator, c);
			separator = ",";
		}
	}
	SAY(" room=%s", s->room.text);
}

static void say_sealed(const isl_signal *s)
{
	if (s->kind == ISL_SEALED_SIGNAL) {
		SAY(" count=%" PRIu64, s->count);
		say_hex(" sealed=", s->sealed);
		return;
	}
	say_hello(s);
	say_hex(" share=", isl_span(s->sealed.data, ISL_SHARE_SIZE));
	say_hex(" tag=", isl_span(s->sealed.data + ISL_SHARE_SIZE, ISL_TAG_SIZE));
}

static void say_info(const isl_signal *s, isl_writer *w)
{
	isl_info_member member;
	SAY(" from=%u fingerprint=%016" PRIx64 " host=%u max=%u", s->from, s->fingerprint, s->host, s->max_members);
	SAY(" total=%u first=%u room=%s", s->total, s->first, s->room.text);
	w->size -= s->members.size;
	for (isl_reader r = isl_read(s->members); isl_get_info_member(&r, &member);) {
		SAY(" member=%u/%u/%s/", member.id, member.player.actor, member.player.name);
		say_address(member.address);
		isl_put_info_member(w, &member);
	}
}

static bool read_signal(isl_bytes bytes, isl_writer *w)
{
	static const char *const kinds[] = {"REFUSE", "HELLO", "PROBE", "INFO", "CHALLENGE", "RESPONSE", "AIR", "FACTS", "SEALED_HELLO", "SEALED_SIGNAL"};
	isl_signal s;
	if (!isl_parse_signal(bytes, &s))
		return false;
	isl_put_signal(w, &s);
	SAY("%s", kinds[s.kind]);
	if (s.kind == ISL_REFUSE)
		SAY(" version=%u", s.version);
	if (s.kind == ISL_HELLO)
		say_features(&s);
	SAY(" key=%012" PRIx64, s.key);
	if (s.kind == ISL_REFUSE)
		say_refusal(&s);
	else if (s.kind == ISL_HELLO)
		say_hello(&s);
	else if (s.kind >= ISL_SEALED_HELLO)
		say_sealed(&s);
	else if (s.kind == ISL_PROBE)
		SAY(" first=%u", s.first);
	else if (s.kind == ISL_INFO)
		say_info(&s, w);
	else if (s.kind == ISL_FACTS)
		say_facts(&s.facts);
	else if (s.kind == ISL_AIR)
		SAY(" full=%d wired=%d carrier=%u pace=%u", s.air.full, s.wired, s.air.carrier, s.air.pace);
	else
		SAY(" nonce=%08x", s.nonce);
	return true;
}

static void say_frame(const isl_frame *f)
{
	static const char *const types[] = {"UNKNOWN", "ACK", "STATE", "SHORT", "PART", "MESSAGE", "CONTROL", "PING", "CLOSE", "FORWARD", "FORWARDED"};
	uint8_t type = f->type <= ISL_FRAME_FORWARDED ? f->type : 0;
	SAY(" | %s%s", f->lane ? "LANE" : types[type], f->wants_ack ? "!" : "");
	if (f->lane)
		SAY(" lane=%u %s", f->lane, types[type]);
	if (type == 0) {
		SAY(" type=%u", f->type);
	} else if (type == ISL_FRAME_ACK) {
		SAY(" largest=%u missing=%" PRIx64, f->number, f->missing);
	} else if (type <= ISL_FRAME_SHORT_STATE) {
		SAY(" sequence=%u clock=%u", f->number, f->clock);
		say_hex(" body=", f->data);
	} else if (type <= ISL_FRAME_CONTROL) {
		SAY(" segment=%u", f->number);
		say_hex(" data=", f->data);
	} else if (type == ISL_FRAME_CLOSE) {
		SAY(" reason=%u%s", f->number, f->final ? " final" : "");
	} else if (type >= ISL_FRAME_FORWARD) {
		SAY(" member=%u", f->number);
		say_hex(" datagram=", f->data);
	}
}

static void say_carried(const isl_carried *c)
{
	SAY(" low_sequence=%u low_clock=%u size=%u steady=%" PRIx64, c->sequence, c->clock, c->size, c->steady);
	say_hex(" words=", c->data);
}

/* Each state is made whole, and written again from that. */
static void read_bundle(const isl_frame *f, isl_builder *b)
{
	static const uint8_t zeros[ISL_MAX_STATE_BODY];
	uint8_t body[ISL_MAX_STATE_BODY];
	uint8_t buffer[ISL_MAX_CARRIED];
	isl_id from;
	isl_carried c;
	isl_state whole;
	SAY(" pace=%u", f->number);
	isl_put_frame(b, &(isl_frame){.type = ISL_FRAME_BUNDLE, .number = f->number});
	for (isl_reader r = isl_read(f->data); isl_next_bundled(&r, &from, &c);) {
		SAY(" member=%u", from);
		say_carried(&c);
		CHECK(isl_complete_carried(&c, (isl_state){c.sequence - 1, c.clock, {zeros, c.size}}, body, &whole));
		c.data = whole.body;
		isl_extend_frame(b, isl_make_bundled(buffer, from, &c));
	}
	if (f->wants_ack)
		isl_ask_for_ack(b);
}

/* A frame that passes between a carrier and its members. */
static void read_carriage(isl_frame f, isl_builder *b)
{
	static const char *const types[] = {"CARRY", "BUNDLE", "POST", "POSTED", "REFRESH"};
	uint8_t buffer[ISL_MAX_CARRIED];
	isl_carried c;
	SAY(" | %s%s", types[f.type - ISL_FRAME_CARRY], f.wants_ack ? "!" : "");
	if (f.type == ISL_FRAME_BUNDLE) {
		read_bundle(&f, b);
		return;
	}
	if (f.type == ISL_FRAME_CARRY) {
		CHECK(isl_parse_carry(f.data, &c));
		say_carried(&c);
		f.data = isl_make_carry(buffer, &c);
	} else if (f.type != ISL_FRAME_REFRESH) {
		SAY(" member=%u", f.number);
		say_hex(" datagram=", f.data);
	}
	isl_put_frame(b, &f);
}

static void read_times(isl_frame f, isl_builder *b)
{
	uint8_t buffer[ISL_TIMES_SIZE];
	isl_times times = isl_read_times(f.data);
	SAY(" | %s asked=%" PRId64 " room=%" PRId64, f.type == ISL_FRAME_TIME ? "TIME" : "ASK_TIME", times.asked, times.room);
	f.data = isl_make_times(buffer, times);
	isl_put_frame(b, &f);
}

/* Says each value, and writes it again: in frames if there is a builder, or else after the writer's stamp. */
static void read_batch(isl_bytes bytes, isl_id origin, isl_builder *b, isl_writer *w)
{
	isl_batch batch = isl_read_batch(bytes);
	isl_latest value;
	SAY(" stamp=%" PRId64, batch.stamp);
	while (isl_next_value(&batch, &value)) {
		SAY(" %u=", value.key);
		say_hex(value.ended ? "ended" : "", value.data);
		if (b)
			CHECK(isl_put_latest(b, origin, &value));
		else
			isl_put_value(w, &value);
	}
}

static void read_latest(const isl_frame *f, isl_builder *b)
{
	SAY(" | %s%s", f->type == ISL_FRAME_LATEST ? "LATEST" : "CARRIED_LATEST", f->wants_ack ? "!" : "");
	if (f->type == ISL_FRAME_CARRIED_LATEST)
		SAY(" member=%u", f->number);
	read_batch(f->data, f->number, b, NULL);
	if (f->wants_ack)
		isl_ask_for_ack(b);
}

/* Says a frame that promises something or asks for it. False for any other. */
static bool say_promise(const isl_frame *f)
{
	switch (f->type) {
	case ISL_FRAME_STEADY_STATE:
		SAY(" | STEADY next=%u sequence=%u clock=%u", f->lead, f->number, f->clock);
		say_hex(" body=", f->data);
		return true;
	case ISL_FRAME_NUDGE:
		SAY(" | NUDGE sequence=%u", f->number);
		return true;
	case ISL_FRAME_DUE:
		SAY(" | DUE next=%u", f->number);
		return true;
	case ISL_FRAME_RECEIPT:
		SAY(" | RECEIPT overdue=%d largest=%u missing=%" PRIx64, f->lead & ISL_OVERDUE, f->number, f->missing);
		return true;
	default:
		return false;
	}
}

static bool read_packet(isl_bytes bytes, isl_writer *w)
{
	uint8_t buffer[sizeof encoded];
	isl_header header;
	isl_bytes body;
	isl_reader frames;
	isl_frame frame;
	if (!isl_parse_header(bytes, &header, &body) || !isl_parse_frames(body, &frames))
		return false;
	isl_builder b = isl_begin_frames(buffer, sizeof buffer);
	SAY("PACKET token=%06x number=%06x", header.token, header.number);
	while (isl_next_frame(&frames, &frame)) {
		if (frame.type >= ISL_FRAME_CARRY && frame.type <= ISL_FRAME_REFRESH) {
			read_carriage(frame, &b);
		} else if (frame.type == ISL_FRAME_ASK_TIME || frame.type == ISL_FRAME_TIME) {
			read_times(frame, &b);
		} else if (frame.type == ISL_FRAME_LATEST || frame.type == ISL_FRAME_CARRIED_LATEST) {
			read_latest(&frame, &b);
		} else {
			if (!say_promise(&frame))
				say_frame(&frame);
			isl_put_frame(&b, &frame);
		}
	}
	isl_put_packet(w, header, isl_end_frames(&b));
	return true;
}

static void say_roster(const isl_roster *roster)
{
	SAY("ROSTER term=%u served=%u present=%u max=%u", roster->term, roster->served, roster->present, roster->max_members);
	for (int i = 0; i < roster->count; i++) {
		SAY(" seat=%u/%d/", roster->seats[i].id, roster->seats[i].guest);
		say_address(isl_seat_address(&roster->seats[i]));
	}
}

static bool read_control(isl_bytes bytes, isl_writer *w)
{
	isl_control c;
	isl_roster roster;
	if (!isl_parse_control(bytes, &c, &roster))
		return false;
	isl_put_control(w, &c);
	if (c.kind == ISL_CONTROL_STATUS) {
		SAY("STATUS choice=%u address=", c.number);
		say_address(c.address);
	} else if (c.kind == ISL_CONTROL_ROSTER) {
		say_roster(&roster);
	} else if (c.kind == ISL_CONTROL_YIELD) {
		SAY("YIELD term=%u", c.number);
	} else if (c.kind == ISL_CONTROL_FULL) {
		SAY("FULL max=%u", c.number);
		if (c.bar != ISL_NO_BAR)
			SAY(" bar=%d", (int)c.bar);
	} else if (c.kind == ISL_CONTROL_ARRIVE) {
		SAY("ARRIVE");
	} else if (c.kind == ISL_CONTROL_JOIN) {
		SAY("JOIN actor=%u name=%s", c.player.actor, c.player.name);
	} else if (c.kind == ISL_CONTROL_STATE) {
		SAY("STATE sequence=%u clock=%u", c.number, c.clock);
		say_hex(" body=", c.data);
	} else if (c.kind == ISL_CONTROL_MAIL) {
		SAY("MAIL term=%u channel=%u", c.number, c.channel);
		say_hex(" data=", c.data);
	} else if (c.kind == ISL_CONTROL_FACTS) {
		SAY("FACTS");
		say_facts(&c.facts);
	} else if (c.kind == ISL_CONTROL_LATEST) {
		SAY("LATEST");
		w->size -= c.data.size - ISL_TIME_SIZE;
		read_batch(c.data, 0, NULL, w);
	} else if (c.kind == ISL_CONTROL_CLOCK) {
		SAY("CLOCK room=%" PRId64, c.time);
	} else if (c.kind == ISL_CONTROL_CREDIT) {
		SAY("CREDIT limit=%u", c.number);
	} else {
		SAY("LEAVE reason=%u", c.number);
	}
	return true;
}

static isl_fault read_value(const char *kind, isl_bytes bytes, isl_writer *w)
{
	isl_fault fault;
	isl_player player;
	isl_room_name room;
	if (strcmp(kind, "datagram") == 0)
		return (isl_is_signal(bytes) ? read_signal(bytes, w) : read_packet(bytes, w)) ? ISL_VALID : ISL_BAD_LENGTH;
	if (strcmp(kind, "control") == 0)
		return read_control(bytes, w) ? ISL_VALID : ISL_BAD_LENGTH;
	if (strcmp(kind, "state") == 0)
		return isl_check_state(bytes);
	if (strcmp(kind, "name") == 0)
		return isl_check_player_name(bytes);
	if (strcmp(kind, "room") == 0) {
		fault = isl_parse_room_name(bytes, &room);
		SAY("%s", room.text);
	} else if ((fault = isl_parse_player(bytes, &player)) == ISL_VALID) {
		isl_put_player(w, &player);
		SAY("%u %s", player.actor, player.name);
	}
	return fault;
}

int main(void)
{
	static const char *const faults[] = {"", "length", "actor", "name", "vehicle", "float", "extra", "empty", "long", "encoding", "control"};
	static char buffer[8192];
	for (char *line; (line = fgets(buffer, sizeof buffer, stdin)) != NULL; fflush(stdout)) {
		const char *kind = next_word(&line);
		isl_writer w = isl_write(encoded, sizeof encoded);
		said[said_size = 0] = '\0';
		isl_fault fault = read_value(kind, from_hex(next_word(&line)), &w);
		if (fault != ISL_VALID) {
			printf("refused %s\n", faults[fault]);
			continue;
		}
		print_hex(isl_written(&w));
		printf(" %s\n", said);
	}
	return 0;
}
