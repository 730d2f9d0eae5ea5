/* Scenarios of lost states and messages, for members that are prompt and for those that are polled once a frame. */
#include "isle_parts.h"
#include "scenario.h"

enum { PROMPT = 1, FRAME = 16, STATE_PACE = 64, ONE_WAY = 2 };

static void start_pair(int64_t frame, bool lacks_nudges)
{
	reset_world(1);
	for (int n = 0; n < 2; n++) {
		start(n, 2);
		isle_lan_set_prompt(use(n), frame == PROMPT);
		consoles[n].frame = frame;
		consoles[n].state_pace = STATE_PACE;
		consoles[n].lacks_nudges = lacks_nudges;
		run_for(FRAME / 2); /* each polls between the other's polls */
	}
	CHECK(becomes_whole(2, 5000));
}

static const isl_link *link_of(int n) { return &isl_find_contact(&use(n)->room.contacts, consoles[1 - n].id)->peer->link; }

typedef struct {
	uint64_t datagrams;
	int64_t late_permille; /* of the time, for which the newest state was older than `late` */
} walk;

static walk walk_at_twenty_percent_loss(int64_t late)
{
	const int64_t duration = 60000;
	int64_t late_time = 0;
	net.loss = 20;
	run_for(2000);
	net.datagrams = 0;
	for (int64_t end = sim_now + duration; sim_now < end; run_for(1))
		late_time += sim_now - view(0, 1)->moved_at > late;
	walk result = {net.datagrams, 1000 * late_time / duration};
	printf("%lu datagrams, late for %ld in 1000\n", (unsigned long)result.datagrams, (long)result.late_permille);
	return result;
}

static void compare_nudges_with_acks(int64_t frame, int64_t late)
{
	start_pair(frame, true);
	walk by_acks = walk_at_twenty_percent_loss(late);
	start_pair(frame, false);
	walk by_nudges = walk_at_twenty_percent_loss(late);
	CHECK(by_nudges.datagrams < by_acks.datagrams * 3 / 4);
	CHECK(by_nudges.late_permille < 40); /* a frame later it would be about 65, and without repair over 150 */
}

static void a_prompt_member_asks_for_lost_states(void) { compare_nudges_with_acks(PROMPT, STATE_PACE + ONE_WAY + 15); }
static void a_polled_member_asks_for_them_at_the_poll_that_misses_them(void) { compare_nudges_with_acks(FRAME, STATE_PACE + FRAME / 2 + FRAME); }

/* Sends a message just before a poll, loses its first packet, and returns how long it took. */
static int64_t time_of_a_lost_message(void)
{
	uint32_t before = view(1, 0)->messages;
	run_for(consoles[0].next_poll - sim_now - 1);
	int64_t sent_at = sim_now;
	net.loss = 100;
	CHECK(send_numbered(0, NUMBERED_SIZE) == ISLE_LAN_OK);
	net.loss = 0;
	while (view(1, 0)->messages == before && sim_now < sent_at + 1000)
		run_for(1);
	printf("it took %ld ms\n", (long)(sim_now - sent_at));
	return sim_now - sent_at;
}

static void a_polled_member_resends_at_the_poll_that_misses_the_ack(void)
{
	start_pair(FRAME, false);
	run_for(5000);
	CHECK(time_of_a_lost_message() / FRAME == 2); /* on a clean link it first takes the silence for a queue */
	run_for(5000);
	CHECK(time_of_a_lost_message() / FRAME == 1);
}

static void a_prompt_member_resends_a_millisecond_after_the_ack_was_due(void)
{
	start_pair(PROMPT, false);
	net.delay = 1; /* the estimate must not stay near an old round trip */
	run_for(20000);
	net.delay = 0;
	run_for(40000);
	CHECK(time_of_a_lost_message() == 2 * ONE_WAY + 1 + ONE_WAY);
}

static void only_a_prompt_member_is_taken_for_one(void)
{
	start(0, 2);
	isle_lan_set_prompt(use(0), true);
	start(1, 2);
	CHECK(becomes_whole(2, 5000));
	CHECK(link_of(0)->config.remote_polled && !link_of(1)->config.remote_polled);
}

static const scenario scenarios[] = {
	SCENARIO(a_prompt_member_asks_for_lost_states),
	SCENARIO(a_polled_member_asks_for_them_at_the_poll_that_misses_them),
	SCENARIO(a_polled_member_resends_at_the_poll_that_misses_the_ack),
	SCENARIO(a_prompt_member_resends_a_millisecond_after_the_ack_was_due),
	SCENARIO(only_a_prompt_member_is_taken_for_one),
};

int main(int argc, char **argv) { return run_scenario(scenarios, sizeof scenarios / sizeof *scenarios, argc, argv); }
