/* chatter NAME: scenarios on one radio channel, with more messages than it could carry if each had a datagram of its own. */
#include "on_air.h"
#include "wire.h"

static void start_talking(int count, int64_t pace)
{
	for (int n = 0; n < count; n++) {
		consoles[n].talk_pace = pace;
		consoles[n].next_word = sim_now + below((unsigned)pace);
	}
}

static void check_all_was_said(int count)
{
	for (int n = 0; n < count; n++)
		consoles[n].talk_pace = 0;
	check_all_delivered(count);
	check_nobody_was_dropped();
}

static void a_room_that_wakes_all_at_once_gets_out_of_its_jam(void)
{
	on_air(16);
	rest_until_straight(16);
	start_talking(16, 100);
	run_for(4000);
	CHECK(ages_over(2000).p99 <= 150);
	check_all_was_said(16);
}

static void recover_while_talking(int64_t length, int64_t recovery)
{
	on_air(16);
	start_talking(16, 100);
	run_for(1000);
	outage(length);
	run_for(length + recovery);
	CHECK(ages_over(2000).p99 <= 150);
	check_all_was_said(16);
}

static void a_talkative_room_recovers_from_a_short_outage(void) { recover_while_talking(300, 1000); }
static void a_talkative_room_recovers_from_a_long_outage(void) { recover_while_talking(2000, 2000); }

static void a_room_too_small_for_bundles_keeps_its_queue_short(void)
{
	on_air(5);
	for (int n = 0; n < 5; n++)
		make_prompt(n);
	start_talking(5, 5);
	run_for(1000);
	CHECK(ages_over(2000).p99 <= 150);
	check_all_was_said(5);
}

static int speaker;
static unsigned extra_datagrams;

/* Counts the speaker's datagrams of posts that have no state. */
static void count_extra_datagrams(isl_address from, isl_address to, isl_bytes datagram)
{
	(void)to;
	if (from.ip == consoles[speaker].machine.ip && count_frames(datagram, ISL_FRAME_POST) > 0 && count_frames(datagram, ISL_FRAME_CARRY) == 0)
		extra_datagrams++;
}

/* The messages cross, so each ack is owed while a message is under way. */
static void posted_messages_leave_at_once_and_their_acks_wait(void)
{
	enum { MESSAGES = 25 };
	on_air(16);
	speaker = (the_carrier() + 1) % 16;
	int other = (the_carrier() + 2) % 16;
	net.wiretap = count_extra_datagrams;
	for (int i = 0; i < MESSAGES; i++, run_for(40))
		CHECK(send_numbered(speaker, SMALL_MESSAGE) == ISLE_LAN_OK && send_numbered(other, SMALL_MESSAGE) == ISLE_LAN_OK);
	printf("%u datagrams for %d messages\n", extra_datagrams, MESSAGES);
	CHECK(extra_datagrams > MESSAGES / 2 && extra_datagrams <= MESSAGES);
}

static void messages_before_a_close_do_not_wait_in_crowded_air(void)
{
	enum { MEMBERS = 8, MESSAGES = 3 };
	on_air(MEMBERS);
	outage(300);
	run_for(400);
	for (int i = 0; i < MESSAGES; i++)
		CHECK(send_numbered(1, SMALL_MESSAGE) == ISLE_LAN_OK);
	stop(1);
	run_for(500);
	CHECK(view(0, 1)->messages == MESSAGES);
}

static const scenario scenarios[] = {
	SCENARIO(a_room_that_wakes_all_at_once_gets_out_of_its_jam),
	SCENARIO(a_talkative_room_recovers_from_a_short_outage),
	SCENARIO(a_talkative_room_recovers_from_a_long_outage),
	SCENARIO(a_room_too_small_for_bundles_keeps_its_queue_short),
	SCENARIO(posted_messages_leave_at_once_and_their_acks_wait),
	SCENARIO(messages_before_a_close_do_not_wait_in_crowded_air),
};

int main(int argc, char **argv) { return run_scenario(scenarios, sizeof scenarios / sizeof *scenarios, argc, argv); }
