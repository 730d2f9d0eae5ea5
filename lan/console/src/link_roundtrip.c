/* The round trip, estimated as RFC 6298 does. */
#include "link_parts.h"

void isl_add_round_trip(isl_round_trip *trip, isl_ms sample)
{
	isl_ms sample8 = 8 * isl_max(isl_min(sample, LONGEST_SAMPLE), 1);
	if (!trip->smoothed8)
		*trip = (isl_round_trip){sample8, sample8 / 2};
	isl_ms error8 = sample8 - trip->smoothed8;
	trip->spread8 += (isl_max(error8, -error8) - trip->spread8) / 4;
	trip->smoothed8 += error8 / 8;
}

isl_ms isl_ack_timeout(const isl_round_trip *trip)
{
	if (!trip->smoothed8)
		return FIRST_RESEND;
	return isl_min(isl_max((trip->smoothed8 + 4 * trip->spread8) / 8 + 1, RESEND_FLOOR), RESEND_CEILING);
}
