/* What the scenarios on one radio channel share. */
#ifndef ON_AIR_H
#define ON_AIR_H

#include "scenario.h"
#include "wire.h"

enum { FRAME = 16, SAMPLE_PACE = 7, OLDEST = 6000 };

static inline void start_walking(int n)
{
	start(n, MAX_CONSOLES);
	consoles[n].frame = FRAME;
}

/* Gathers walking consoles on 802.11g, and lets the room find its way of sending. */
static inline void on_air(int count)
{
	net.frame_micros = RADIO_G;
	for (int n = 0; n < count; n++) {
		start_walking(n);
		run_for(n == 0 ? 1000 : 350);
	}
	run_for(3000);
	CHECK(count_seated() == count && whole());
}

typedef struct {
	int64_t p99, worst;
} ages;

/* Runs for a while, and says how old everyone's newest states were. */
static inline ages ages_over(int64_t duration)
{
	static unsigned counts[OLDEST + 1];
	unsigned total = 0;
	ages found = {0, 0};
	memset(counts, 0, sizeof counts);
	for (int64_t end = sim_now + duration; sim_now < end; run_for(SAMPLE_PACE))
		for (int a = 0; a < MAX_CONSOLES; a++)
			for (int b = 0; b < MAX_CONSOLES && status_of(a) == ISLE_LAN_SEATED; b++)
				if (a != b && status_of(b) == ISLE_LAN_SEATED) {
					counts[isl_min(sim_now - view(a, b)->moved_at, OLDEST)]++;
					total++;
				}
	CHECK(total > 0);
	for (unsigned age = 0, younger = 0; age <= OLDEST; younger += counts[age++]) {
		if (younger < total - total / 100)
			found.p99 = age;
		if (counts[age] > 0)
			found.worst = age;
	}
	printf("state age p99 %ld ms, worst %ld ms\n", (long)found.p99, (long)found.worst);
	return found;
}

enum { NOBODY = -1 };

/* The console that all name as their carrier. */
static inline int carrier(void)
{
	int found = NOBODY;
	for (int n = 0; n < MAX_CONSOLES; n++)
		if (status_of(n) == ISLE_LAN_SEATED && isle_lan_get_carrier(use(n)) == consoles[n].id)
			found = n;
	for (int n = 0; n < MAX_CONSOLES; n++)
		if (status_of(n) == ISLE_LAN_SEATED && !consoles[n].lacks_bundles)
			CHECK(isle_lan_get_carrier(use(n)) == (found == NOBODY ? 0 : consoles[found].id));
	return found;
}

static inline int the_carrier(void)
{
	int found = carrier();
	CHECK(found != NOBODY);
	return found;
}

/* Everyone stands still until nobody carries, and then walks on at once. */
static inline void rest_until_straight(int count)
{
	for (int n = 0; n < count; n++, run_for(33))
		consoles[n].stands = true;
	run_for(6000);
	CHECK(carrier() == NOBODY);
	for (int n = 0; n < count; n++)
		consoles[n].stands = false;
}

/* How many frames of that type a tapped datagram has. A signal has none. */
static inline unsigned count_frames(isl_bytes datagram, uint8_t type)
{
	isl_header header;
	isl_bytes body;
	isl_reader frames;
	isl_frame frame;
	unsigned count = 0;
	if (!isl_parse_header(datagram, &header, &body) || !isl_parse_frames(body, &frames))
		return 0;
	while (isl_next_frame(&frames, &frame))
		count += frame.type == type;
	return count;
}

static inline void check_nobody_was_dropped(void)
{
	for (int n = 0; n < MAX_CONSOLES; n++)
		CHECK(!consoles[n].lan || consoles[n].leaves == 0);
}

#endif
