/* What a member's links learn about the network together. Where packets are really lost the waits stay as short as the round
 * trip allows; where they are only late, the waits grow. */
#include "link_parts.h"

static void add_to_median(isl_median *m, isl_ms now, isl_ms value)
{
	uint16_t sorted[ISL_AIR_SAMPLES] = {0};
	int count = 0;
	m->values[m->next] = (uint16_t)value;
	m->until[m->next] = now + AIR_MEMORY;
	m->next = (uint8_t)((m->next + 1) % ISL_AIR_SAMPLES);
	for (int i = 0; i < ISL_AIR_SAMPLES; i++) {
		if (now >= m->until[i])
			continue;
		int place = count++;
		for (; place > 0 && sorted[place - 1] > m->values[i]; place--)
			sorted[place] = sorted[place - 1];
		sorted[place] = m->values[i];
	}
	m->middle = sorted[(count - 1) / 2];
}

void isl_air_fade(isl_air *air, isl_ms now)
{
	const isl_ms all_gone = 16;
	air->patience >>= isl_min(now / PATIENCE_HALF_LIFE - air->faded_at / PATIENCE_HALF_LIFE, all_gone);
	air->faded_at = now;
}

/* One late packet may be a hiccup, so each can only double the patience. */
void isl_note_late(isl_air *air, isl_ms by)
{
	isl_ms most = isl_min(2 * air->patience + PATIENCE_STEP, MAX_PATIENCE);
	air->patience = isl_max(air->patience, isl_min(by + by / 4, most));
}

bool isl_crowded(const isl_air *air, isl_ms now)
{
	bool just_woke = air->outage_end && now < air->outage_end + OUTAGE_WAKE;
	return isl_air_queue(air) > QUEUE_DELAY || just_woke;
}

void isl_note_loss(isl_link *link, isl_ms now)
{
	isl_air *air = &link->config.strain->air;
	/* With a hold, packets take two ways, and the quick ones only seem to leave gaps. */
	if (link->hold || isl_crowded(air, now))
		return;
	link->lossy_until = now + LOSS_MEMORY;
	air->patience = isl_max(air->patience - PATIENCE_STEP, 0) / 2;
}

/* What a round trip took beyond its path and the other end's frame. */
static isl_ms excess_of(const isl_link *link, isl_ms sample)
{
	const isl_strain *strain = link->config.strain;
	/* A link that opened behind a queue takes that for its path. On one network no path is much longer than another. */
	isl_ms path = isl_min(link->trip.base, strain->air.least + PATH_SPREAD);
	isl_ms their_wait = link->config.remote_polled ? ISL_POLL_WAIT : 0;
	return isl_max(sample - path - their_wait, 0);
}

void isl_measure(isl_link *link, isl_ms now, const isl_sent_packet *record)
{
	isl_air *air = &link->config.strain->air;
	isl_ms sample = isl_age(now, record->sent_at);
	bool was_held = record->held || link->hold || now - sample < air->outage_end;
	if (was_held)
		return;
	isl_ms under_way = isl_max(sample - link->config.strain->own_wait, 0);
	isl_ms late = under_way - isl_trip_timeout(&link->trip);
	if (late > 0 && isl_measured(&link->trip))
		isl_note_late(air, late);
	bool own_queue = isl_may_queue(&link->out) || (link->values && now < link->values->out.flooded_until);
	isl_add_round_trip(&link->trip, now, under_way, own_queue || record->behind_others);
	isl_air_note_least(air, link->trip.base);
	if (!own_queue) {
		add_to_median(&air->trips, now, isl_max(under_way, 1));
		add_to_median(&air->queues, now, excess_of(link, under_way));
	}
}
