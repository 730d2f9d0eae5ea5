/* Scenarios of what a console does not send: resends into a queue, and the states of a player who stands still. */
#include "scenario.h"

enum { FRAME = 16 };

/* Two consoles that answer at once. */
static void start_pair(void)
{
	start_room(2, 16);
	consoles[0].frame = consoles[1].frame = 1;
	run_for(3000);
}

/* Sends messages that take one large datagram each, and returns how many more there were. Now and then the channel is busy. */
static uint64_t resends_among(unsigned messages, int64_t busy_time)
{
	net.large_datagrams = 0;
	for (unsigned i = 0; i < messages; i++, run_for(20)) {
		if (i % 20 == 0)
			outage(busy_time);
		CHECK(send_numbered(0, LARGE_DATAGRAM) == ISLE_LAN_OK);
	}
	run_for(1000);
	printf("%lu resends\n", (unsigned long)(net.large_datagrams - messages));
	return net.large_datagrams - messages;
}

static void late_answers_teach_a_member_patience(void)
{
	net.frame_micros = RADIO_G;
	start_pair();
	uint64_t at_first = resends_among(200, 40);
	uint64_t later = resends_among(200, 40);
	CHECK(later < at_first && later < 20); /* without patience, each of the ten busy times draws four */
}

static void nothing_is_resent_into_a_long_queue(void)
{
	start_pair();
	net.delay = 300;
	run_for(5000);
	CHECK(resends_among(10, 0) == 0);
}

static void lost_states_are_repaired_unless_there_is_a_queue(void)
{
	start_pair();
	uint64_t clean = datagrams_in(2000);
	net.delay = 25;
	run_for(3000);
	net.loss = 20;
	CHECK(datagrams_in(2000) < clean * 5 / 4);
	net.delay = 0;
	run_for(4000);
	CHECK(datagrams_in(8000) / 4 > clean * 4 / 3);
}

static void a_player_who_stands_still_is_thinned_out(void)
{
	start_room(2, 16);
	consoles[0].frame = consoles[1].frame = FRAME;
	run_for(500);
	const sighting *seen = view(1, 0);
	consoles[0].stands = true;
	run_for(500);
	CHECK(seen->moved_at == consoles[0].moved_at && seen->repeats == 3);
	run_for(10000);
	CHECK(seen->repeats >= 3 + 17 && seen->repeats <= 3 + 21 && seen->leaves == 0);

	/* A newcomer does not wait for the next repeat. */
	start(2, 16);
	while (status_of(2) != ISLE_LAN_SEATED && sim_now < 60000)
		run_for(1);
	run_for(100);
	CHECK(view(2, 0)->present && view(2, 0)->moved_at == consoles[0].moved_at);

	int64_t stopped_at = consoles[0].moved_at;
	consoles[0].stands = false;
	run_for(110);
	CHECK(seen->moved_at > stopped_at);
}

static const scenario scenarios[] = {
	SCENARIO(late_answers_teach_a_member_patience),
	SCENARIO(nothing_is_resent_into_a_long_queue),
	SCENARIO(lost_states_are_repaired_unless_there_is_a_queue),
	SCENARIO(a_player_who_stands_still_is_thinned_out),
};

int main(int argc, char **argv) { return run_scenario(scenarios, sizeof scenarios / sizeof *scenarios, argc, argv); }
