/* The round trip, estimated as RFC 6298 does, and the least recent one, which tells a queue from a long path. */
#include "link_parts.h"

void isl_add_round_trip(isl_round_trip *trip, isl_ms now, isl_ms sample, bool own_queue)
{
	uint16_t bounded = (uint16_t)isl_min(sample, LONGEST_WAIT);
	uint16_t least = (uint16_t)isl_max(bounded, 1); /* the clock is coarse, and 0 would mean unmeasured */
	int32_t micros = (int32_t)isl_micros(bounded);
	if (!isl_measured(trip))
		*trip = (isl_round_trip){micros, micros / 2, now + BASE_TRIP_PERIOD, least, least};
	trip->spread += ((int32_t)isl_distance(micros, trip->smoothed) - trip->spread) / 4;
	trip->smoothed += (micros - trip->smoothed) / 8;
	if (now >= trip->period_end && !own_queue) {
		trip->base = trip->period_least;
		trip->period_least = least;
		trip->period_end = now + BASE_TRIP_PERIOD;
	}
	trip->base = (uint16_t)isl_min(trip->base, least);
	trip->period_least = (uint16_t)isl_min(trip->period_least, least);
}

isl_ms isl_trip_timeout(const isl_round_trip *trip)
{
	if (!isl_measured(trip))
		return FIRST_RESEND;
	isl_us margin = isl_max(isl_max((isl_us)4 * trip->spread, trip->smoothed / 4), isl_micros(RESEND_FLOOR) / 2);
	return isl_min(isl_max(isl_nearest_millis(trip->smoothed + margin), RESEND_FLOOR), LONGEST_WAIT);
}
