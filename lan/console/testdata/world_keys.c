#include "world_keys.h"

/* Keys come round again long after their marks have been forgotten. One more is for single members. */
enum { KEY_RANGE = 40, PRIVATE_KEY = KEY_RANGE, ALL_KEYS, LABEL = 4 + 4 + 4, MAX_STAYS = 256, FRAME = 16 };

/* One member's keys, as it wrote them or as another sees them. A key without a value has the number 0. */
typedef struct {
	isl_id id;
	bool present;
	uint32_t number[ALL_KEYS], highest[ALL_KEYS], written_at[ALL_KEYS];
} key_view;

typedef struct {
	key_view *own; /* or NULL without a seat */
	uint16_t live[LIVE_KEYS];
	int64_t next_frame;
	key_view seen[MAX_STAYS];
	unsigned clean_leaves;
} player;

key_play keyed;
static player players[MAX_CONSOLES];
static key_view stays[MAX_STAYS];
static uint32_t last_number;

void reset_keys(void)
{
	keyed = (key_play){0};
	memset(stays, 0, sizeof stays);
}

static key_view *view_of(key_view *views, isl_id id)
{
	key_view *view = views;
	while (view->id && view->id != id)
		CHECK(++view < views + MAX_STAYS);
	view->id = id;
	return view;
}

static bool has_last_values(const key_view *view) { return memcmp(view->number, view_of(stays, view->id)->number, KEY_RANGE * sizeof *view->number) == 0; }

/* A member may leave before it has seen this one arrive. */
static bool has_had_none(const key_view *view) { return memcmp(view->highest, (uint32_t[ALL_KEYS]){0}, sizeof view->highest) == 0; }

/* Rising, never twice, intact, and for this member. */
static void check_value(const player *p, key_view *from, const isle_lan_event *event)
{
	isl_reader r = isl_read(isl_span(event->data, event->size));
	uint32_t number = isl_get32(&r);
	isl_id to = isl_get32(&r);
	from->written_at[event->key] = isl_get32(&r);
	CHECK(!r.bad && number > from->highest[event->key] && (to == 0 || to == p->own->id) && (uintptr_t)event->data % 4 == 0);
	while (r.left > 0)
		CHECK(isl_get8(&r) == (uint8_t)(number + event->key));
	from->number[event->key] = from->highest[event->key] = number;
}

static void on_event(void *user, const isle_lan_event *event)
{
	player *p = user;
	key_view *from = event->member ? view_of(p->seen, event->member) : NULL;
	switch (event->kind) {
	case ISLE_LAN_EVENT_SEATED:
		memset(p->seen, 0, sizeof p->seen);
		p->own = view_of(stays, event->member);
		break;
	case ISLE_LAN_EVENT_UNSEATED:
		p->own = NULL;
		break;
	case ISLE_LAN_EVENT_ARRIVED:
		CHECK(!from->present);
		*from = (key_view){.id = from->id, .present = true};
		break;
	case ISLE_LAN_EVENT_LEFT:
		CHECK(from->present && (!event->cleanly || has_last_values(from) || has_had_none(from)));
		p->clean_leaves += event->cleanly && has_last_values(from);
		from->present = false;
		break;
	case ISLE_LAN_EVENT_LATEST:
		CHECK(from->present && event->key < ALL_KEYS);
		check_value(p, from, event);
		break;
	case ISLE_LAN_EVENT_LATEST_ENDED:
		CHECK(from->present && event->key < ALL_KEYS && from->number[event->key]);
		from->number[event->key] = 0;
		break;
	default:
		break;
	}
}

isle_lan_result open_with_keys(int n, const isle_lan_config *config)
{
	console *c = &consoles[n];
	player *p = memset(&players[n], 0, sizeof *p);
	isle_lan_result result = isle_lan_open_keyed(&c->lan, config, LIVE_KEYS + 1, LARGEST_VALUE);
	for (uint16_t i = 0; i < LIVE_KEYS; i++)
		p->live[i] = i;
	isle_lan_set_listener(c->lan, on_event, p);
	if (keyed.prompt && n % 2)
		make_prompt(n);
	return result;
}

static void write_key(int n, uint16_t key, isl_id to)
{
	uint8_t value[LARGEST_VALUE];
	isl_writer w = isl_write(value, LABEL + (keyed.largest ? below((unsigned)keyed.largest - LABEL + 1) : 0));
	isl_put(&w, ++last_number, 4);
	isl_put(&w, to, 4);
	isl_put(&w, (uint64_t)sim_now, 4);
	while (w.size < w.capacity)
		isl_put(&w, last_number + key, 1);
	isle_lan_result result = isle_lan_send_latest(use(n), to, key, value, w.size);
	CHECK(result == ISLE_LAN_OK || result == ISLE_LAN_BUSY || (to && result == ISLE_LAN_NO_MEMBER));
	if (result == ISLE_LAN_OK)
		players[n].own->number[key] = last_number;
}

/* Each of the live keys keeps to its own share of the range. */
static void replace_key(int n)
{
	player *p = &players[n];
	uint16_t *key = &p->live[below(LIVE_KEYS)];
	CHECK(isle_lan_end_latest(use(n), *key) == ISLE_LAN_OK);
	p->own->number[*key] = 0;
	*key = (uint16_t)((*key + LIVE_KEYS * below(3)) % KEY_RANGE);
	write_key(n, *key, ISLE_LAN_TO_ALL);
}

void play_keys(int n)
{
	player *p = &players[n];
	if (!isle_lan_get_id(use(n)) || sim_now < p->next_frame)
		return;
	p->next_frame = sim_now + FRAME;
	for (int i = 0; i < LIVE_KEYS; i++)
		if (below(100) < keyed.writing)
			write_key(n, p->live[i], ISLE_LAN_TO_ALL);
	if (below(100) < keyed.churn) {
		isl_id other = consoles[below(LIVE_KEYS)].id;
		replace_key(n);
		if (other && other != p->own->id)
			write_key(n, PRIVATE_KEY, other);
	}
	isle_lan_flush(use(n));
}

bool keys_agree(void)
{
	for (int a = 0; a < MAX_CONSOLES; a++) {
		for (int b = 0; b < MAX_CONSOLES; b++) {
			if (a == b || status_of(a) != ISLE_LAN_SEATED || status_of(b) != ISLE_LAN_SEATED)
				continue;
			const key_view *view = view_of(players[a].seen, players[b].own->id);
			if (!view->present || !has_last_values(view))
				return false;
		}
	}
	return true;
}

int64_t age_of_values(int viewer, int n)
{
	const key_view *view = view_of(players[viewer].seen, players[n].own->id);
	int64_t age = 0;
	for (int i = 0; i < LIVE_KEYS; i++)
		age = isl_max(age, sim_now - view->written_at[players[n].live[i]]);
	return age;
}

unsigned clean_leaves(int viewer) { return players[viewer].clean_leaves; }
