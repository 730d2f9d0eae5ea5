/* air NAME: scenarios of a crowd on one radio channel, and of its bundles. */
#include "on_air.h"
#include "wire.h"

enum { SNAPSHOT = 6 };

static void states_go_straight_while_the_air_carries_them(void)
{
	on_air(10);
	CHECK(ages_over(3000).p99 <= 105 && carrier() == NOBODY);
}

static void a_room_too_large_for_the_air_goes_over_to_bundles(void)
{
	on_air(16);
	for (int i = 0; i < 30; i++) {
		CHECK(send_numbered(i % 16, 32) == ISLE_LAN_OK);
		CHECK(ages_over(100).p99 <= 125);
	}
	CHECK(send_numbered(3, ISL_MAX_MESSAGE) == ISLE_LAN_OK);
	check_all_delivered(16);
	check_nobody_was_dropped();
	CHECK(carrier() != NOBODY);
}

static void recover_from_outages(int count)
{
	on_air(count);
	int64_t calm = ages_over(2000).p99;
	uint64_t usual = datagrams_in(300);
	for (int64_t length = 100; length <= 2700; length *= 3) {
		outage(length);
		CHECK(send_numbered(0, 32) == ISLE_LAN_OK);
		uint64_t sent = datagrams_in(length);
		CHECK(length != 300 || sent < usual / 2);
		run_for(1000);
		CHECK(ages_over(1000).p99 <= calm * 12 / 10);
	}
	check_all_delivered(count);
	check_nobody_was_dropped();
}

static void a_straight_room_recovers_within_a_second_of_an_outage(void) { recover_from_outages(11); }
static void a_carried_room_recovers_within_a_second_of_an_outage(void) { recover_from_outages(16); }

static void the_carriers_death_costs_under_half_a_second_of_states(void)
{
	on_air(17);
	crash(the_carrier());
	CHECK(ages_over(1000).worst < 500);
	ages searching = ages_over(5000); /* while everyone looks for it */
	CHECK(searching.p99 <= 125 && searching.worst < 500);
	stop(the_carrier());
	CHECK(ages_over(2000).worst < 500 && carrier() != NOBODY && whole());
}

/* When an outage ends just after the question, the witness may get the air before the carrier does. */
static void a_carrier_that_answers_just_after_the_witness_is_not_replaced(void)
{
	on_air(16);
	int first = the_carrier();
	consoles[first].next_poll = sim_now + 255;
	for (int i = 0; i < 100; i++, run_for(5))
		CHECK(carrier() == first);
}

static void start_wired(int n)
{
	start_walking(n);
	consoles[n].wired = true;
	isle_lan_set_wired(use(n), 1);
}

static void a_wired_member_takes_over_as_carrier(void)
{
	on_air(16);
	start_wired(16);
	run_for(1500);
	CHECK(ages_over(3000).worst <= 200 && carrier() == 16);
}

static void a_carrier_does_not_judge_the_air_by_a_member_on_its_cable(void)
{
	on_air(16);
	for (int n = 16; n < 20; n++, run_for(350)) {
		start_wired(n);
		make_prompt(n);
	}
	run_for(5000);
	int first = the_carrier();
	for (int i = 0; i < 70; i++, run_for(1000))
		CHECK(carrier() == first);
	CHECK(ages_over(1000).p99 <= 125);
}

static unsigned messages_sent;

static void count_messages(isl_address from, isl_address to, isl_bytes datagram)
{
	(void)from, (void)to;
	messages_sent += count_frames(datagram, ISL_FRAME_MESSAGE);
}

static void a_carrier_waits_for_the_acks_of_its_own_message_to_all(void)
{
	enum { MEMBERS = 24 };
	net.frame_micros = RADIO_G;
	for (int n = 0; n < MEMBERS; n++, run_for(350)) {
		start(n, MAX_CONSOLES);
		make_prompt(n);
	}
	run_for(12000); /* the patience that the joining taught wears off */
	net.wiretap = count_messages;
	CHECK(send_numbered(the_carrier(), 32) == ISLE_LAN_OK);
	run_for(1000);
	printf("%u sent\n", messages_sent);
	CHECK(messages_sent == MEMBERS - 1);
}

static void a_member_without_bundles_gets_its_states_straight_and_outlives_the_carrier(void)
{
	on_air(16);
	start_walking(16);
	consoles[16].lacks_bundles = true;
	run_for(2000);
	CHECK(ages_over(2000).p99 <= 130 && isle_lan_get_carrier(use(16)) == 0);
	crash(the_carrier());
	CHECK(ages_over(2000).worst < 700);
}

static void a_member_that_the_carrier_cannot_reach_is_served_all_the_same(void)
{
	on_air(16);
	cut(the_carrier(), (the_carrier() + 1) % 16);
	run_for(4000);
	CHECK(ages_over(4000).p99 <= 150);
	check_nobody_was_dropped();
}

static void the_room_goes_back_when_it_can_and_does_not_flap(void)
{
	on_air(16);
	int first = the_carrier();
	for (int i = 0; i < 16; i++, run_for(500))
		CHECK(carrier() == first);
	for (int i = 1; i <= 8; i++)
		isle_lan_leave(use((first + i) % 16));
	CHECK(ages_over(6000).worst <= 200 && carrier() == NOBODY);
	for (int i = 0; i < 10; i++, run_for(500))
		CHECK(carrier() == NOBODY);
}

static void a_room_whose_players_stand_still_goes_back(void)
{
	on_air(16);
	rest_until_straight(16);
	run_for(3000);
	CHECK(ages_over(1000).p99 <= 125 && carrier() != NOBODY);
	check_nobody_was_dropped();
}

/* Every game checks the bytes of every state, of which one word changes seldom. */
static void a_member_that_missed_seconds_of_bundles_gets_whole_states(void)
{
	on_air(16);
	int deaf = (the_carrier() + 1) % 16;
	for (int n = 0; n < 16; n++)
		net.cut[n][deaf] = true;
	run_for(3000);
	heal();
	run_for(1000);
	CHECK(ages_over(1000).p99 <= 125);
}

static void play_on_alone(int first, int second)
{
	for (int n = 0; n < MAX_CONSOLES; n++)
		if (n != first && n != second)
			crash(n);
	run_for(3000);
	CHECK(ages_over(6000).p99 <= 150 && view(first, second)->leaves == 0 && view(second, first)->leaves == 0);
}

static void two_play_on_when_everyone_else_vanishes(void)
{
	on_air(16);
	play_on_alone((the_carrier() + 4) % 16, (the_carrier() + 11) % 16);
}

static void the_carrier_and_one_more_play_on_when_everyone_else_vanishes(void)
{
	on_air(16);
	play_on_alone(the_carrier(), (the_carrier() + 11) % 16);
}

static void a_carried_members_leave_is_seen_at_once(void)
{
	on_air(16);
	int first = the_carrier();
	int leaver = (first + 1) % 16;
	CHECK(send_numbered(leaver, 32) == ISLE_LAN_OK);
	isle_lan_leave(use(leaver));
	run_for(60);
	for (int n = 0; n < 16; n++)
		CHECK(n == leaver || (view(n, leaver)->leaves == 1 && view(n, leaver)->messages == 1));
}

static void the_first_states_of_a_carried_member_do_not_wait_behind_its_message(void)
{
	enum { LATE = 16 };
	on_air(16);
	int from = (the_carrier() + 1) % 16;
	consoles[from].walks = false;
	run_for(5000); /* so that the newcomer gets a JOIN, but no state */
	start_walking(LATE);
	run_for(2000);
	net.largest = 1000; /* so the stream does not move */
	CHECK(send_plain(from, SNAPSHOT, consoles[LATE].id, ISL_MAX_MESSAGE) == ISLE_LAN_OK);
	consoles[from].walks = true;
	run_for(400);
	CHECK(view(LATE, from)->present && sim_now - view(LATE, from)->moved_at <= 150);
}

static void a_room_in_bundles_looks_slowly_for_a_silent_member(void)
{
	on_air(16);
	net.holds_for_absent = true;
	crash((the_carrier() + 1) % 16);
	run_for(4500);
	CHECK(net.datagrams_to_absent > 0 && net.datagrams_to_absent < 1200); /* half of what the usual pace sends */
}

static void loss_does_not_drive_states_out_of_bundles(void)
{
	on_air(16);
	uint64_t clean = datagrams_in(4000);
	net.loss = 10;
	for (int i = 0; i < 60; i++, run_for(100))
		CHECK(send_numbered(i % 16, 32) == ISLE_LAN_OK);
	CHECK(datagrams_in(4000) < clean * 13 / 10);
}

static void a_load_that_did_not_fit_a_slow_radio_stays_in_bundles(void)
{
	net.frame_micros = 500;
	start_room(9, 16);
	run_for(5000);
	int first = the_carrier();
	for (int i = 0; i < 100; i++, run_for(100))
		CHECK(carrier() == first);
}

static void a_crowd_that_starts_at_once_gets_through_the_air(void)
{
	const int crowd = MAX_CONSOLES;
	net.frame_micros = RADIO_G;
	for (int n = 0; n < crowd; n++) {
		start_walking(n);
		run_for(below(20));
	}
	CHECK(becomes_whole(crowd, 20000));
	run_for(3000);
	CHECK(ages_over(1000).p99 <= 200);
}

static isl_signal answer;

static void keep_answer(isl_address from, isl_bytes datagram)
{
	(void)from;
	CHECK(isl_parse_signal(datagram, &answer));
}

static void a_probe_is_told_who_carries(void)
{
	uint8_t buffer[ISL_PADDED_SIGNAL];
	isl_writer w = isl_write(buffer, sizeof buffer);
	on_air(16);
	net.stranger_hears = keep_answer;
	isl_put_signal(&w, &(isl_signal){.version = ISL_VERSION, .kind = ISL_PROBE, .key = 7, .first = ISL_ASK_AIR});
	sim_deliver(&consoles[0].machine, ISL_FIRST_PORT, (isl_address){STRANGER, 9}, isl_written(&w));
	run_for(50);
	CHECK(answer.kind == ISL_AIR && answer.key == 7 && answer.air.full && answer.air.carrier == consoles[the_carrier()].id);
	CHECK(answer.air.pace >= FRAME - 2 && answer.air.pace <= FRAME + 2); /* a whole round in each poll */
}

static const scenario scenarios[] = {
	SCENARIO(states_go_straight_while_the_air_carries_them),
	SCENARIO(a_room_too_large_for_the_air_goes_over_to_bundles),
	SCENARIO(a_straight_room_recovers_within_a_second_of_an_outage),
	SCENARIO(a_carried_room_recovers_within_a_second_of_an_outage),
	SCENARIO(the_carriers_death_costs_under_half_a_second_of_states),
	SCENARIO(a_carrier_that_answers_just_after_the_witness_is_not_replaced),
	SCENARIO(a_wired_member_takes_over_as_carrier),
	SCENARIO(a_carrier_does_not_judge_the_air_by_a_member_on_its_cable),
	SCENARIO(a_carrier_waits_for_the_acks_of_its_own_message_to_all),
	SCENARIO(a_member_without_bundles_gets_its_states_straight_and_outlives_the_carrier),
	SCENARIO(a_member_that_the_carrier_cannot_reach_is_served_all_the_same),
	SCENARIO(the_room_goes_back_when_it_can_and_does_not_flap),
	SCENARIO(a_room_whose_players_stand_still_goes_back),
	SCENARIO(a_member_that_missed_seconds_of_bundles_gets_whole_states),
	SCENARIO(two_play_on_when_everyone_else_vanishes),
	SCENARIO(the_carrier_and_one_more_play_on_when_everyone_else_vanishes),
	SCENARIO(a_carried_members_leave_is_seen_at_once),
	SCENARIO(the_first_states_of_a_carried_member_do_not_wait_behind_its_message),
	SCENARIO(a_room_in_bundles_looks_slowly_for_a_silent_member),
	SCENARIO(loss_does_not_drive_states_out_of_bundles),
	SCENARIO(a_load_that_did_not_fit_a_slow_radio_stays_in_bundles),
	SCENARIO(a_crowd_that_starts_at_once_gets_through_the_air),
	SCENARIO(a_probe_is_told_who_carries),
};

int main(int argc, char **argv) { return run_scenario(scenarios, sizeof scenarios / sizeof *scenarios, argc, argv); }
