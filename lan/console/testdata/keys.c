/* Scenarios of keyed values and the calls for other games. */
#include "scenario.h"
#include "world_keys.h"

static void rest(int64_t duration)
{
	keyed.writing = keyed.churn = 0;
	run_for(duration);
}

static void keys_that_come_and_go_end_up_the_same_under_loss(void)
{
	keyed = (key_play){.on = true, .prompt = true, .writing = 60, .churn = 100, .largest = LARGEST_VALUE};
	start_room(4, 4);
	net.loss = net.reordering = net.duplication = 20;
	run_for(8000);
	rest(3000);
	CHECK(keys_agree());
	check_nobody_left(4);
	for (int n = 0; n < 4; n++)
		CHECK(isle_lan_get_warning(use(n)) == ISLE_LAN_OK);
}

static void a_late_joiner_gets_the_values_at_rest(void)
{
	keyed = (key_play){.on = true, .writing = 100, .churn = 50};
	start_room(2, 4);
	run_for(1000);
	rest(1000);
	start(2, 4);
	CHECK(becomes_whole(3, 5000));
	run_for(200);
	CHECK(keys_agree() && age_of_values(2, 0) > 1000);
}

static void the_last_values_come_before_a_leave_or_a_close(void)
{
	keyed = (key_play){.on = true, .writing = 100, .churn = 30, .largest = LARGEST_VALUE};
	start_room(3, 4);
	for (int n = 2; n > 0; n--) {
		net.loss = 100; /* so that only the stream can bring them */
		run_for(100);
		net.loss = 0;
		if (n == 2)
			isle_lan_leave(use(n));
		else
			stop(n);
		run_for(500);
	}
	CHECK(clean_leaves(0) == 2);
}

static void a_dead_member_does_not_hold_up_new_keys(void)
{
	keyed = (key_play){.on = true, .writing = 100, .churn = 100};
	start_room(3, 4);
	crash(2);
	run_for(1500);
	CHECK(view(0, 2)->leaves == 1 && view(0, 1)->leaves == 0 && age_of_values(0, 1) < 100);
}

static int64_t oldest_values(int count, int64_t duration)
{
	int64_t oldest = 0;
	for (int64_t end = sim_now + duration; sim_now < end; run_for(7))
		for (int a = 0; a < count; a++)
			for (int b = 0; b < count; b++)
				oldest = isl_max(oldest, a == b ? 0 : age_of_values(a, b));
	return oldest;
}

/* Sent straight, these values would need four times the air that there is. */
static void values_stay_fresh_in_bundles(void)
{
	const int count = 8;
	keyed.on = true;
	start_room(count, 8);
	net.frame_micros = 400;
	keyed.writing = 100;
	run_for(8000);
	CHECK(isle_lan_get_carrier(use(0)) != 0 && oldest_values(count, 3000) < 200);
	rest(4000);
	CHECK(keys_agree());
}

static unsigned heard[ISLE_LAN_EVENT_ROOM_VALUES + 1];
static void count_event(void *user, const isle_lan_event *event) { heard[event->kind] += user == NULL; }

/* Starts a console anew with other limits. */
static void start_with(int n, unsigned keys, size_t value_size)
{
	start(n, 8);
	crash(n);
	CHECK(isle_lan_open_keyed(&consoles[n].lan, &(isle_lan_config){.capacity = 8}, keys, value_size) == ISLE_LAN_OK);
	CHECK(isle_lan_add_channel(use(n), 7) == ISLE_LAN_OK && isle_lan_join(use(n), "den") == ISLE_LAN_OK);
}

static void values_beyond_the_limits_are_dropped_with_a_warning(void)
{
	const uint8_t value[9] = {0};
	start_with(0, 1, 8);
	start_with(1, 100, 9);
	isle_lan_set_listener(use(0), count_event, NULL);
	CHECK(becomes_whole(2, 5000) && isle_lan_send_latest(use(1), ISLE_LAN_TO_ALL, 0, value, 9) == ISLE_LAN_OK);
	run_for(100);
	CHECK(isle_lan_get_warning(use(0)) == ISLE_LAN_VALUES_DROPPED && heard[ISLE_LAN_EVENT_LATEST] == 0);
	run_for(6000);
	CHECK(isle_lan_get_warning(use(0)) == ISLE_LAN_OK);
	for (uint16_t key = 0; key < 100; key++)
		CHECK(isle_lan_send_latest(use(1), ISLE_LAN_TO_ALL, key, value, 8) == ISLE_LAN_OK);
	run_for(3000);
	CHECK(isle_lan_get_warning(use(0)) == ISLE_LAN_VALUES_DROPPED && heard[ISLE_LAN_EVENT_LATEST] == 10);
	run_for(8000);
	check_nobody_left(2);
}

static void a_carrier_passes_on_what_it_cannot_keep(void)
{
	const int count = 7;
	keyed.on = true;
	start_room(count, 8);
	keyed.on = false;
	start_with(count, 1, 1);
	isle_lan_set_wired(use(count), 1);
	CHECK(becomes_whole(count + 1, 5000));
	net.frame_micros = 900;
	run_for(10000);
	net.frame_micros = 0;
	keyed.writing = 100;
	for (int frame = 0; frame < 60; frame++, run_for(16))
		for (int n = 0; n < count; n++)
			play_keys(n);
	CHECK(isle_lan_get_carrier(use(0)) == consoles[count].id && age_of_values(0, 1) < 150);
}

static void a_host_hears_what_it_sends_itself(void)
{
	start_with(0, 1, 1);
	isle_lan_set_listener(use(0), count_event, NULL);
	CHECK(becomes_whole(1, 5000) && isle_lan_get_host(use(0)) == consoles[0].id);
	CHECK(isle_lan_send_message(use(0), ISLE_LAN_TO_HOST, 7, NULL, 0) == ISLE_LAN_OK);
	CHECK(isle_lan_send_latest(use(0), ISLE_LAN_TO_HOST, 5, "a", 1) == ISLE_LAN_OK && isle_lan_send_latest(use(0), ISLE_LAN_TO_HOST, 5, "b", 1) == ISLE_LAN_OK);
	run_for(50);
	CHECK(isle_lan_end_latest(use(0), 5) == ISLE_LAN_OK);
	run_for(50);
	CHECK(heard[ISLE_LAN_EVENT_MESSAGE] == 1 && heard[ISLE_LAN_EVENT_LATEST] == 1 && heard[ISLE_LAN_EVENT_LATEST_ENDED] == 1);
}

static void bad_calls_are_refused_by_name(void)
{
	static const char data[ISL_MAX_MESSAGE + 1];
	isle_lan *lan = NULL;
	CHECK(isle_lan_open_keyed(&lan, NULL, 257, 1) == ISLE_LAN_BAD_KEY_LIMITS && isle_lan_open_keyed(&lan, NULL, 1, 1025) == ISLE_LAN_BAD_KEY_LIMITS);
	CHECK(isle_lan_keyed_memory_size(16, 0, 1) == 0 && isle_lan_keyed_memory_size(1, 1, 1) == 0);
	printf("%lu bytes for 8 keys of 32\n", (unsigned long)isle_lan_keyed_memory_size(16, 8, 32));
	start_with(0, 1, 4);
	CHECK(isle_lan_send_latest(use(0), 0, 0, data, 1) == ISLE_LAN_NOT_JOINED && isle_lan_send_message(use(0), 0, 7, data, 1) == ISLE_LAN_NOT_JOINED);
	CHECK(becomes_whole(1, 5000));
	start(1, 8);
	CHECK(becomes_whole(2, 5000) && isle_lan_send_latest(use(1), 0, 0, data, 1) == ISLE_LAN_NO_KEYS);
	CHECK(isle_lan_set_room_value(use(1), "a", "b") == ISLE_LAN_NOT_HOST);
	lan = use(0);
	CHECK(isle_lan_add_channel(lan, 240) == ISLE_LAN_BAD_CHANNEL && isle_lan_send_message(lan, 0, 8, data, 1) == ISLE_LAN_BAD_CHANNEL);
	CHECK(isle_lan_send_message(lan, 0, 256 + 7, data, 1) == ISLE_LAN_BAD_CHANNEL && isle_lan_send_message(lan, 0, 7, data, sizeof data) == ISLE_LAN_TOO_LARGE);
	CHECK(isle_lan_send_message(lan, consoles[1].id, 7, data, 1) == ISLE_LAN_NOT_TAKEN && isle_lan_send_message(lan, 12345, 7, data, 1) == ISLE_LAN_NO_MEMBER);
	CHECK(isle_lan_send_latest(lan, consoles[1].id, 0, data, 1) == ISLE_LAN_NOT_TAKEN && isle_lan_send_latest(lan, 12345, 0, data, 1) == ISLE_LAN_NO_MEMBER);
	CHECK(isle_lan_send_latest(lan, 0, 0, data, 5) == ISLE_LAN_VALUE_TOO_LARGE && isle_lan_send_latest(lan, 0, 0, data, 4) == ISLE_LAN_OK);
	CHECK(isle_lan_send_latest(lan, 0, 1, data, 1) == ISLE_LAN_TOO_MANY_KEYS);
	CHECK(isle_lan_set_room_value(lan, "Map", "b") == ISLE_LAN_BAD_ROOM_VALUE && isle_lan_set_room_value(lan, "map", "a\n") == ISLE_LAN_BAD_ROOM_VALUE);
	for (char key[] = "i"; key[0] >= 'a'; key[0]--)
		CHECK(isle_lan_set_room_value(lan, key, "b") == (key[0] > 'a' ? ISLE_LAN_OK : ISLE_LAN_BAD_ROOM_VALUE));
	CHECK(isle_lan_set_room_value(lan, "b", "") == ISLE_LAN_OK);
	run_for(200);
	isle_lan_room_value first;
	CHECK(isle_lan_get_room_values(use(1), &first, 1) == 7 && strcmp(first.key, "c") == 0 && strcmp(first.value, "b") == 0);
}

static const scenario scenarios[] = {
	SCENARIO(keys_that_come_and_go_end_up_the_same_under_loss),
	SCENARIO(a_late_joiner_gets_the_values_at_rest),
	SCENARIO(the_last_values_come_before_a_leave_or_a_close),
	SCENARIO(a_dead_member_does_not_hold_up_new_keys),
	SCENARIO(values_stay_fresh_in_bundles),
	SCENARIO(values_beyond_the_limits_are_dropped_with_a_warning),
	SCENARIO(a_carrier_passes_on_what_it_cannot_keep),
	SCENARIO(a_host_hears_what_it_sends_itself),
	SCENARIO(bad_calls_are_refused_by_name),
};

int main(int argc, char **argv) { return run_scenario(scenarios, sizeof scenarios / sizeof *scenarios, argc, argv); }
