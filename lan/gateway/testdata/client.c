/* A player on libwebsockets that connects with the game's headers.
 * Usage: client PORT OTHERS SECONDS
 * It prints "ok" once, after SECONDS on one connection, it has a world and has
 * just heard a state and an emote from each of OTHERS players. It plays on, so
 * that they can finish too. */
#include <libwebsockets.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STATE = 3, HOST_ASSIGN = 4, REQUEST = 5, SNAPSHOT = 6, EMOTE = 9, ASSIGN_ID = 0xff };
enum { HEADER = 14, STATE_SIZE = 74, SNAPSHOT_SIZE = 1153, MOST = 16, SPARE_SECONDS = 90 };

static struct lws_context *context;
static struct lws *socket_;
static lws_sorted_usec_list_t timer;
static lws_usec_t connected_at, stay;
static uint32_t self, host, askers[MOST];
static struct { uint32_t id; int state, emote; } heard[MOST];
static int others, asker_count, must_ask, has_world, owed, said;

static void fail(const char *why)
{
	printf("failed: %s\n", why);
	exit(1);
}

static uint32_t get32(const uint8_t *p)
{
	return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24;
}

static void put(uint8_t type, uint32_t target, size_t size)
{
	uint8_t buffer[LWS_PRE + SNAPSHOT_SIZE] = {0}, *m = buffer + LWS_PRE;
	m[0] = type;
	for (int i = 0; i < 4; i++)
		m[10 + i] = (uint8_t)(target >> 8 * i);
	m[HEADER] = 1;
	memcpy(m + 59, "NATIVE", 6);
	if (lws_write(socket_, m, size, LWS_WRITE_BINARY) < 0)
		fail("write");
}

static void write_one(void)
{
	if (must_ask) {
		must_ask = 0;
		put(REQUEST, 0xffffffff, HEADER);
	} else if (asker_count > 0) {
		put(SNAPSHOT, askers[--asker_count], SNAPSHOT_SIZE);
	} else if (owed > 0) {
		int state = owed-- % 2 == 0;
		put(state ? STATE : EMOTE, 0, state ? STATE_SIZE : HEADER + 1);
	} else {
		return;
	}
	lws_callback_on_writable(socket_);
}

static void hear(uint32_t id, uint8_t type)
{
	int i = 0, whole = 0;
	if (lws_now_usecs() - connected_at < stay)
		return;
	while (i < MOST - 1 && heard[i].id != 0 && heard[i].id != id)
		i++;
	heard[i].id = id;
	heard[i].state |= type == STATE;
	heard[i].emote |= type == EMOTE;
	for (i = 0; i < MOST; i++)
		whole += heard[i].state && heard[i].emote;
	if (whole == others && (has_world || host == self) && !said++)
		puts("ok");
}

static void receive(const uint8_t *m, size_t size)
{
	if (size == 5 && m[0] == ASSIGN_ID) {
		self = get32(m + 1);
	} else if (size < HEADER || self == 0) {
		fail("a short message, or one before the id");
	} else if (m[0] == HOST_ASSIGN && size == HEADER + 4) {
		host = get32(m + HEADER);
		must_ask = host != self;
		has_world = 0;
	} else if (m[0] == REQUEST && host == self && asker_count < MOST) {
		askers[asker_count++] = get32(m + 2);
	} else if (m[0] == SNAPSHOT && size == SNAPSHOT_SIZE) {
		has_world = 1;
	} else if (m[0] == EMOTE || (m[0] == STATE && size == STATE_SIZE)) {
		hear(get32(m + 2), m[0]);
	}
}

static void tick(lws_sorted_usec_list_t *sul)
{
	owed += 2;
	lws_callback_on_writable(socket_);
	lws_sul_schedule(context, 0, sul, tick, 66 * LWS_US_PER_MS);
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
	(void)user;
	switch (reason) {
	case LWS_CALLBACK_CLIENT_ESTABLISHED:
		socket_ = wsi;
		connected_at = lws_now_usecs();
		tick(&timer);
		break;
	case LWS_CALLBACK_CLIENT_RECEIVE: {
		static uint8_t message[8192];
		static size_t used;
		if (size > sizeof message - used)
			fail("a message that is too long");
		memcpy(message + used, in, size);
		used += size;
		if (lws_is_final_fragment(wsi)) {
			receive(message, used);
			used = 0;
		}
		break;
	}
	case LWS_CALLBACK_CLIENT_WRITEABLE:
		write_one();
		break;
	case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
		fail(in ? in : "no connection");
		break;
	case LWS_CALLBACK_CLIENT_CLOSED:
		fail("the connection closed");
		break;
	default:
		break;
	}
	return 0;
}

int main(int argc, char **argv)
{
	static const struct lws_protocols protocols[] = {{.name = "player", .callback = on_event, .rx_buffer_size = 8192}, {0}};
	struct lws_context_creation_info setup = {.port = CONTEXT_PORT_NO_LISTEN, .protocols = protocols};
	struct lws_client_connect_info target = {
		.address = "127.0.0.1", .host = "127.0.0.1", .origin = "127.0.0.1", .path = "//room/den", .local_protocol_name = "player"};
	if (argc != 4)
		fail("usage: client PORT OTHERS SECONDS");
	setvbuf(stdout, NULL, _IOLBF, 0);
	target.port = atoi(argv[1]);
	others = atoi(argv[2]);
	stay = atoi(argv[3]) * LWS_US_PER_SEC;
	lws_set_log_level(LLL_ERR, NULL);
	target.context = context = lws_create_context(&setup);
	if (!context || !lws_client_connect_via_info(&target))
		fail("cannot start");
	for (lws_usec_t end = lws_now_usecs() + stay + SPARE_SECONDS * LWS_US_PER_SEC; lws_now_usecs() < end;)
		lws_service(context, 0);
	fail("out of time");
}
