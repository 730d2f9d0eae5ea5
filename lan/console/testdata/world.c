#include "world.h"

#include "wire.h"
#include "world_keys.h"

enum { LONGEST_DELAY = 1024, LONGEST_QUEUE = 200, LONGEST_AIR_QUEUE = 500, IP_HEADERS = 28, HOLD_TIME = 3000, STATE_PACE = 66, STATE_SIZE = 74 };
enum { STATE = 3, SELDOM = 2500 };

typedef struct flight {
	struct flight *next;
	int to;
	isl_address destination;
	sim_datagram datagram;
} flight;

console consoles[MAX_CONSOLES];
network net;

/* Datagrams by the millisecond in which they arrive. */
static struct {
	flight *first, *last;
} arrivals[LONGEST_DELAY];

static flight *spare;
static int current;

unsigned below(unsigned limit) { return (unsigned)(isl_os_random() % limit); }

/* How long a datagram takes to get through the rate limit, or -1 if the queue is full. */
static int64_t queue_for(int to, size_t size)
{
	int64_t *free_at = &consoles[current].free_at[to];
	int64_t starts_at = isl_max(*free_at, sim_now * 1000);
	if (!net.kbits)
		return 0;
	if (starts_at > (sim_now + LONGEST_QUEUE) * 1000)
		return -1;
	*free_at = starts_at + ((int64_t)size + IP_HEADERS) * 8000 / net.kbits;
	return *free_at / 1000 - sim_now;
}

/* Likewise for the radio channel, which it crosses to the access point and from it, at 54 Mbit/s. */
static int64_t queue_for_air(isl_address to, size_t size)
{
	int64_t crossings = consoles[current].wired ? 1 : 2;
	for (int n = 0; n < MAX_CONSOLES; n++)
		crossings -= consoles[n].wired && consoles[n].machine.ip == to.ip;
	int64_t starts_at = isl_max(net.air_free_at, sim_now * 1000);
	if (!net.frame_micros || crossings == 0)
		return 0;
	if (starts_at > (sim_now + LONGEST_AIR_QUEUE) * 1000)
		return -1;
	net.air_free_at = starts_at + crossings * (net.frame_micros + ((int64_t)size + IP_HEADERS) * 8 / 54);
	return net.air_free_at / 1000 - sim_now;
}

void outage(int64_t duration) { net.air_free_at = isl_max(net.air_free_at, sim_now * 1000) + duration * 1000; }

static bool lacks_something(const console *c) { return c->lacks_bundles || c->lacks_skills || c->lacks_nudges; }

static void hide_features(sim_datagram *datagram, const console *from, const console *to)
{
	isl_signal signal;
	isl_writer w = isl_write(datagram->data, datagram->size);
	if (isl_parse_signal(isl_span(datagram->data, datagram->size), &signal) && signal.kind == ISL_HELLO) {
		signal.bundles = !from->lacks_bundles && !to->lacks_bundles && signal.bundles;
		signal.skills = from->lacks_skills || to->lacks_skills ? 0 : signal.skills;
		if (from->lacks_nudges || to->lacks_nudges)
			signal.nudges = signal.polled_nudges = false;
		isl_put_signal(&w, &signal);
	}
}

static void launch(int to, isl_address from, isl_address destination, isl_bytes datagram, int64_t air_wait)
{
	int64_t wait = queue_for(to, datagram.size);
	if (wait < 0)
		return;
	int64_t slot = (sim_now + air_wait + wait + 2 + net.delay + (below(100) < net.reordering ? below(100) : 0)) % LONGEST_DELAY;
	net.allocations += !spare;
	flight *f = spare ? spare : calloc(1, sizeof *f);
	spare = f->next;
	f->next = NULL;
	f->to = to;
	f->destination = destination;
	f->datagram.from = from;
	f->datagram.size = datagram.size;
	memcpy(f->datagram.data, datagram.data, datagram.size);
	if (lacks_something(&consoles[current]) || lacks_something(&consoles[to]))
		hide_features(&f->datagram, &consoles[current], &consoles[to]);
	*(arrivals[slot].first ? &arrivals[slot].last->next : &arrivals[slot].first) = f;
	arrivals[slot].last = f;
}

static bool is_absent(uint32_t ip)
{
	for (int n = 0; n < MAX_CONSOLES; n++)
		if (consoles[n].lan && consoles[n].machine.ip == ip)
			return false;
	return ip >> 24 == 10;
}

/* Nothing leaves a socket whose buffer is full of datagrams for absent machines. */
static bool passes_send_buffer(isl_address to)
{
	console *c = &consoles[current];
	int64_t *oldest = &c->held_until[c->held_count % SEND_BUFFER];
	if (sim_now < *oldest)
		return false;
	if (is_absent(to.ip)) {
		*oldest = sim_now + HOLD_TIME;
		c->held_count++;
		net.datagrams_to_absent++;
	}
	return true;
}

void sim_transmit(isl_address from, isl_address to, isl_bytes datagram)
{
	bool everyone = to.ip == UINT32_MAX ? !net.no_broadcast : to.ip >> 28 == 14 && !net.no_multicast;
	net.datagrams++;
	if (net.wiretap)
		net.wiretap(from, to, datagram);
	net.large_datagrams += datagram.size >= LARGE_DATAGRAM;
	net.bytes_to_stranger += to.ip >> 24 == 172 ? datagram.size : 0;
	if (to.ip == STRANGER && net.stranger_hears)
		net.stranger_hears(from, datagram);
	if (to.ip >> 28 == 14 && net.group_hears)
		net.group_hears(from, datagram);
	if (to.ip == UINT32_MAX && net.broadcast_hears)
		net.broadcast_hears(from, datagram);
	if (net.holds_for_absent && !passes_send_buffer(to))
		return;
	if (net.largest && datagram.size > net.largest)
		return;
	int64_t air_wait = queue_for_air(to, datagram.size);
	if (air_wait < 0)
		return;
	for (int n = 0; n < MAX_CONSOLES; n++) {
		bool reached = everyone || (consoles[n].machine.ip == to.ip && !net.no_unicast);
		if (!consoles[n].lan || !reached || net.cut[current][n] || below(100) < net.loss)
			continue;
		launch(n, from, to, datagram, air_wait);
		if (below(100) < net.duplication)
			launch(n, from, to, datagram, air_wait);
	}
}

static void land(int64_t slot, bool deliver)
{
	while (arrivals[slot].first) {
		flight *f = arrivals[slot].first;
		if (deliver)
			sim_deliver(&consoles[f->to].machine, f->destination.port, f->datagram.from, isl_span(f->datagram.data, f->datagram.size));
		arrivals[slot].first = f->next;
		f->next = spare;
		spare = f;
	}
}

isle_lan *use(int n)
{
	current = n;
	sim_current = &consoles[n].machine;
	return consoles[n].lan;
}

void make_prompt(int n)
{
	isle_lan_set_prompt(use(n), 1);
	consoles[n].frame = 1;
}

void stop(int n)
{
	isle_lan_close(use(n));
	consoles[n].lan = NULL;
}

void crash(int n)
{
	unsigned loss = net.loss;
	net.loss = 100;
	stop(n);
	net.loss = loss;
}

void reset_world(uint64_t seed)
{
	for (int n = 0; n < MAX_CONSOLES; n++)
		crash(n);
	for (int slot = 0; slot < LONGEST_DELAY; slot++)
		land(slot, false);
	memset(&net, 0, sizeof net);
	reset_keys();
	sim_seed = seed << 32;
	sim_now = 0;
}

void join(int n) { CHECK((net.password ? isle_lan_join_private(use(n), " Den", net.password) : isle_lan_join(use(n), " Den")) == ISLE_LAN_OK); }

void start(int n, unsigned capacity)
{
	console *c = &consoles[n];
	isle_lan_config config = {.capacity = capacity};
	memset(&c->lan, 0, sizeof *c - offsetof(console, lan));
	c->machine.ip = 0x0A000001U + (uint32_t)n;
	c->machine.clock_offset = (int64_t)UINT32_MAX - below(20000);
	c->frame = below(2) ? 16 : 33;
	c->walks = true;
	c->state_pace = STATE_PACE;
	use(n);
	CHECK((keyed.on ? open_with_keys(n, &config) : isle_lan_open(&c->lan, &config)) == ISLE_LAN_OK);
	join(n);
}

void start_room(int count, unsigned capacity)
{
	for (int n = 0; n < count; n++) {
		start(n, capacity);
		CHECK(becomes_whole(n + 1, 5000));
	}
}

void cut(int a, int b) { net.cut[a][b] = net.cut[b][a] = true; }
void heal(void) { memset(net.cut, 0, sizeof net.cut); }

void chain(const int *list, int count)
{
	for (int a = 0; a < count; a++)
		for (int b = a + 2; b < count; b++)
			cut(list[a], list[b]);
}

sighting *sighting_of(int viewer, isl_id id)
{
	console *c = &consoles[viewer];
	for (size_t i = c->seen_count; i > 0; i--)
		if (c->seen[i - 1].id == id)
			return &c->seen[i - 1];
	CHECK(c->seen_count < MAX_SEEN);
	c->seen[c->seen_count].id = id;
	return &c->seen[c->seen_count++];
}

static uint8_t outgoing[ISL_MAX_MESSAGE + 1];

static isle_lan_result send_message(int n, uint8_t type, isl_id target, uint32_t number, size_t size)
{
	uint8_t *message = outgoing;
	isl_writer w = isl_write(message, size);
	isl_put(&w, type, 2);
	isl_put(&w, 0, 8);
	isl_put(&w, target, 4);
	isl_put(&w, number, 4);
	for (size_t i = w.size; i < size; i++)
		message[i] = type == NUMBERED ? (uint8_t)(number + i * 7) : 0;
	return isle_lan_send(use(n), message, size);
}

isle_lan_result send_plain(int n, uint8_t type, isl_id target, size_t size) { return send_message(n, type, target, 1, size); }

void send_or_give_up(int n, uint8_t type, isl_id target, size_t size)
{
	if (send_plain(n, type, target, size) == ISLE_LAN_BUSY)
		isle_lan_give_up(use(n), outgoing, size);
}

/* Its first float's bits say when it was made, and its second's follow from that, but change seldom. */
static void put_state_body(isl_writer *w, int64_t moved_at)
{
	isl_put(w, 1, 3);
	isl_put(w, (uint64_t)moved_at, 4);
	isl_put(w, (uint64_t)moved_at / SELDOM, 4);
	while (w->size < w->capacity)
		isl_put(w, 0, 1);
}

static void send_state(int n)
{
	uint8_t message[STATE_SIZE] = {STATE};
	isl_writer body = isl_write(message + HEADER, STATE_SIZE - HEADER);
	if (!consoles[n].stands)
		consoles[n].moved_at = sim_now;
	put_state_body(&body, consoles[n].moved_at);
	isle_lan_send(use(n), message, sizeof message);
}

static void check_state(sighting *from, isl_bytes body)
{
	uint8_t expected[STATE_SIZE - HEADER];
	isl_writer w = isl_write(expected, sizeof expected);
	isl_reader first_float = isl_read(isl_span(body.data + 3, 4));
	int64_t moved_at = isl_get32(&first_float);
	put_state_body(&w, moved_at);
	CHECK(isl_equal(body, isl_written(&w)));
	from->repeats = moved_at == from->moved_at ? from->repeats + 1 : 0;
	from->moved_at = moved_at;
}

isle_lan_result send_numbered(int n, size_t size)
{
	isle_lan_result result = send_message(n, NUMBERED, TO_ALL, consoles[n].sent + 1, size);
	consoles[n].sent += result == ISLE_LAN_OK;
	return result;
}

void send_numbered_or_give_up(int n, size_t size)
{
	if (send_message(n, NUMBERED, TO_ALL, ++consoles[n].sent, size) == ISLE_LAN_BUSY)
		isle_lan_give_up(use(n), outgoing, size);
}

void fill_buffers(int n)
{
	const int more_than_fit = 64;
	for (int i = 0; i < more_than_fit && send_numbered(n, ISL_MAX_MESSAGE) == ISLE_LAN_OK; i++)
		continue;
}

/* Once, in order, intact, and with no gap unless the sender was seen to leave. */
static void check_numbered(sighting *from, isl_reader body, const uint8_t *message, size_t size)
{
	uint32_t number = isl_get32(&body);
	CHECK(from->counting ? number == from->number + 1 : number > from->number);
	for (size_t i = NUMBERED_SIZE; i < size; i++)
		CHECK(message[i] == (uint8_t)(number + i * 7));
	from->number = number;
	from->counting = true;
	from->messages++;
}

static void on_message(void *user, const uint8_t *message, size_t size)
{
	console *c = user;
	isl_reader r = isl_read(isl_span(message, size));
	uint8_t type = isl_get8(&r);
	if (type == 0xFF) {
		for (size_t i = 0; i < c->seen_count; i++)
			CHECK(!c->seen[i].present);
		c->id = isl_get32(&r);
		c->stays++;
		return;
	}
	isl_get8(&r);
	sighting *from = sighting_of((int)(c - consoles), isl_get32(&r));
	uint32_t sequence = isl_get32(&r);
	isl_get32(&r);
	CHECK(c->id != 0 && !r.bad);
	if (type == 2) {
		from->present = from->counting = false;
		from->leaves++;
		c->leaves++;
	} else if (type == STATE) {
		/* After a new id of its own, it may be sent a state that it had under the old one. */
		CHECK(size == STATE_SIZE && (sequence > from->sequence || (c->stays > 1 && !from->present)));
		check_state(from, isl_rest(&r));
		from->sequence = sequence;
		from->present = true;
	} else if (type == 4) {
		c->host = isl_get32(&r);
		c->hosts++;
	} else if (type == MAIL) {
		CHECK(c->host == c->id);
		c->mail++;
	} else if (type == NUMBERED) {
		check_numbered(from, r, message, size);
	}
}

static void play_frame(int n)
{
	console *c = &consoles[n];
	c->next_poll = sim_now + c->frame;
	if (c->walks && sim_now >= c->next_state) {
		c->next_state = isl_max(c->next_state + c->state_pace, sim_now + c->state_pace / 2);
		send_state(n);
	}
	if (c->talk_pace && sim_now >= c->next_word) {
		c->next_word += c->talk_pace;
		send_numbered(n, SMALL_MESSAGE);
	}
	if (below(100) < c->chatter) {
		send_numbered(n, NUMBERED_SIZE + below(below(20) ? 40 : ISL_MAX_MESSAGE - NUMBERED_SIZE + 1));
		send_plain(n, MAIL, TO_HOST, NUMBERED_SIZE);
	}
	if (keyed.on)
		play_keys(n);
	isle_lan_poll(use(n), on_message, c);
}

void run_for(int64_t duration)
{
	for (int64_t end = sim_now + duration; sim_now < end;) {
		land(++sim_now % LONGEST_DELAY, true);
		for (int n = 0; n < MAX_CONSOLES; n++)
			if (consoles[n].lan && sim_now >= consoles[n].next_poll)
				play_frame(n);
	}
}

isle_lan_status status_of(int n) { return consoles[n].lan ? isle_lan_get_status(consoles[n].lan) : ISLE_LAN_OUT; }

int count_seated(void)
{
	int count = 0;
	for (int n = 0; n < MAX_CONSOLES; n++)
		count += status_of(n) == ISLE_LAN_SEATED;
	return count;
}

bool whole(void)
{
	int hosts = 0;
	for (int a = 0; a < MAX_CONSOLES; a++) {
		if (status_of(a) != ISLE_LAN_SEATED)
			continue;
		int strangers = 0;
		hosts += consoles[a].host == consoles[a].id;
		for (size_t i = 0; i < consoles[a].seen_count; i++)
			strangers += consoles[a].seen[i].present;
		for (int b = 0; b < MAX_CONSOLES; b++) {
			if (b == a || status_of(b) != ISLE_LAN_SEATED)
				continue;
			if (consoles[a].host != consoles[b].host || !sighting_of(a, consoles[b].id)->present)
				return false;
			strangers--;
		}
		if (strangers != 0)
			return false;
	}
	return hosts == 1;
}

bool becomes_whole(int seated, int64_t limit)
{
	for (int64_t end = sim_now + limit; sim_now < end; run_for(10))
		if (count_seated() == seated && whole())
			return true;
	return false;
}
