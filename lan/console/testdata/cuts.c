/* cuts NAME: scenarios in which not everyone hears everyone, or can play with everyone. */
#include "scenario.h"
#include "wire.h"

static isle_lan_result warning_of(int n) { return isle_lan_get_warning(use(n)); }
static bool says(int n, const char *words) { return strstr(isle_lan_describe_error(use(n)), words) != NULL; }

static void everyone_within_one_detour_of_the_host_plays_together(void)
{
	start_room(5, 16);
	chain((const int[]){3, 1, 0, 2, 4}, 5);
	for (int n = 0; n < 5; n++)
		consoles[n].chatter = 5;
	CHECK(send_numbered(3, ISL_MAX_MESSAGE) == ISLE_LAN_OK);
	run_for(12000);
	check_all_delivered(5);
	check_nobody_left(5);

	isle_lan_leave(use(3));
	CHECK(becomes_whole(4, 1000));
}

static void a_newcomer_at_the_end_of_a_chain_meets_the_other_end(void)
{
	start_room(3, 16);
	chain((const int[]){1, 0, 2, 3}, 4);
	start(3, 16);
	CHECK(becomes_whole(4, 5000) && consoles[3].host == consoles[0].id);
}

static void a_newcomer_that_cannot_reach_the_host_is_told(void)
{
	start_room(3, 16);
	chain((const int[]){0, 1, 2, 3}, 4);
	start(3, 16);
	run_for(10000);
	CHECK(consoles[3].stays == 0 && error_of(3) == ISLE_LAN_UNREACHABLE && says(3, "its host cannot be reached"));
	check_nobody_left(3);
}

static void two_rooms_in_a_chain_follow_the_senior_host_and_the_rest_are_told(void)
{
	start_room(2, 16);
	run_for(2000);
	for (int n = 2; n < 4; n++) {
		cut(n, 0);
		cut(n, 1);
		start(n, 16);
		run_for(1000);
	}
	heal();
	chain((const int[]){0, 1, 3, 2}, 4);
	run_for(30000);
	CHECK(consoles[1].host == consoles[0].id && consoles[3].host == consoles[0].id && consoles[2].host == consoles[2].id);
	CHECK(view(0, 3)->present && !view(2, 3)->present && !view(3, 2)->present);
	for (int i = 0; i < 200; i++, run_for(100))
		CHECK(warning_of(2) == ISLE_LAN_SPLIT && warning_of(3) == ISLE_LAN_SPLIT && warning_of(0) == ISLE_LAN_OK);
	heal();
	CHECK(becomes_whole(4, 4000));
	run_for(100);
	CHECK(warning_of(2) == ISLE_LAN_OK && warning_of(3) == ISLE_LAN_OK);
}

/* The time-outs on 120 links that lose 70 % for a minute, in rooms of the given size. */
static unsigned count_time_outs(int members)
{
	unsigned count = 0;
	for (int links = 0; links < 120; links += members * (members - 1)) {
		reset_world(below(100000));
		start_room(members, 4);
		net.loss = 70;
		run_for(60000);
		for (int n = 0; n < members; n++)
			count += consoles[n].leaves;
	}
	return count;
}

static void detours_cause_no_time_outs_under_heavy_loss(void)
{
	unsigned in_pairs = count_time_outs(2); /* which have nobody to make a detour through */
	unsigned among_four = count_time_outs(4);
	printf("time-outs: %u in pairs, %u among four\n", in_pairs, among_four);
	CHECK(among_four <= 2 * in_pairs); /* both counts are small, so this allows for chance */
}

/* The stranger is a newcomer too. This is the last signal that it got. */
static isl_signal heard;

static void hear_signal(isl_address from, isl_bytes datagram)
{
	(void)from;
	CHECK(isl_parse_signal(datagram, &heard));
}

static void stranger_says(isl_signal signal)
{
	uint8_t buffer[ISL_PADDED_SIGNAL];
	isl_writer w = isl_write(buffer, sizeof buffer);
	isl_put_signal(&w, &signal);
	memset(&heard, 0, sizeof heard);
	sim_deliver(&consoles[0].machine, ISL_FIRST_PORT, (isl_address){STRANGER, 1}, isl_written(&w));
	run_for(40);
}

/* Starts a newcomer, and gives the HELLO that one of another game would send it. */
static isl_signal meet_newcomer(isl_id from, uint8_t lanes)
{
	isl_signal hello = {.version = ISL_VERSION, .kind = ISL_HELLO, .key = 5, .from = from, .fingerprint = 0xBB, .room = {"den"}, .window = 1};
	reset_world(below(1000));
	net.stranger_hears = hear_signal;
	start(0, 16);
	stranger_says((isl_signal){.version = ISL_VERSION, .kind = ISL_PROBE, .key = 4});
	CHECK(heard.kind == ISL_INFO && status_of(0) == ISLE_LAN_JOINING);
	hello.to = heard.from;
	hello.lanes = lanes;
	return hello;
}

static void a_newcomer_refuses_another_game_with_a_higher_id_or_of_the_first_release(void)
{
	for (int first_release = 0; first_release <= 1; first_release++) {
		stranger_says(first_release ? meet_newcomer(1, 0) : meet_newcomer(0xFFFFFFFD, 2));
		CHECK(heard.kind == ISL_REFUSE && heard.key == 5 && heard.cause == ISL_REFUSED_FINGERPRINT);
		CHECK(becomes_whole(1, 1000));
	}
}

static void a_newcomer_lets_a_lower_id_refuse_it_and_names_both_games(void)
{
	stranger_says(meet_newcomer(1, 2));
	CHECK(heard.kind == ISL_HELLO && heard.echo == 0);
	isl_signal refusal = {.version = ISL_VERSION, .kind = ISL_REFUSE, .key = heard.key, .cause = ISL_REFUSED_FINGERPRINT};
	refusal.needed = (isl_needed_game){true, 0xBB, isl_text("chess\033")};
	stranger_says(refusal);
	run_for(1000);
	CHECK(status_of(0) == ISLE_LAN_OUT && error_of(0) == ISLE_LAN_OTHER_GAME);
	CHECK(says(0, "\"chess?\" = 00000000000000bb") && says(0, "\"\" = 0000000000000000"));
}

static void a_newcomer_refuses_only_a_higher_version(void)
{
	isl_signal hello = meet_newcomer(1, 2);
	hello.version = ISL_VERSION - 1;
	stranger_says(hello);
	CHECK(heard.key == 0);
	hello.version = ISL_VERSION + 1;
	stranger_says(hello);
	CHECK(heard.key == 5 && heard.cause == ISL_REFUSED_VERSION && status_of(0) == ISLE_LAN_JOINING);
}

static const scenario scenarios[] = {
	SCENARIO(everyone_within_one_detour_of_the_host_plays_together),
	SCENARIO(a_newcomer_at_the_end_of_a_chain_meets_the_other_end),
	SCENARIO(a_newcomer_that_cannot_reach_the_host_is_told),
	SCENARIO(two_rooms_in_a_chain_follow_the_senior_host_and_the_rest_are_told),
	SCENARIO(detours_cause_no_time_outs_under_heavy_loss),
	SCENARIO(a_newcomer_refuses_another_game_with_a_higher_id_or_of_the_first_release),
	SCENARIO(a_newcomer_lets_a_lower_id_refuse_it_and_names_both_games),
	SCENARIO(a_newcomer_refuses_only_a_higher_version),
};

int main(int argc, char **argv) { return run_scenario(scenarios, sizeof scenarios / sizeof *scenarios, argc, argv); }
