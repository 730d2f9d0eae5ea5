/* What the programs of scenarios share. Each takes a scenario's name and perhaps a seed, and without them prints the names. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include "world.h"

typedef struct {
	const char *name;
	void (*run)(void);
} scenario;

#define SCENARIO(run) {#run, run}

enum { RADIO_G = 137 }; /* net.frame_micros on 802.11g */

static inline isle_lan_result error_of(int n) { return isle_lan_get_error(use(n)); }
static inline sighting *view(int viewer, int n) { return sighting_of(viewer, consoles[n].id); }

static inline uint64_t datagrams_in(int64_t duration)
{
	uint64_t before = net.datagrams;
	run_for(duration);
	return net.datagrams - before;
}

static inline void check_nobody_left(int count)
{
	for (int n = 0; n < count; n++)
		CHECK(consoles[n].leaves == 0 && consoles[n].hosts == 1);
}

static inline void check_all_delivered(int count)
{
	for (int n = 0; n < count; n++)
		consoles[n].chatter = 0;
	run_for(4000);
	for (int a = 0; a < count; a++)
		for (int b = 0; b < count; b++)
			CHECK(a == b || view(a, b)->messages == consoles[b].sent);
}

static inline int run_scenario(const scenario *all, size_t count, int argc, char **argv)
{
	for (size_t i = 0; i < count; i++) {
		if (argc == 1) {
			puts(all[i].name);
		} else if (strcmp(argv[1], all[i].name) == 0) {
			reset_world(argc > 2 ? strtoul(argv[2], NULL, 10) : 0);
			all[i].run();
			reset_world(0);
			return 0;
		}
	}
	return argc != 1;
}

#endif
