/* Paces replies to strangers: 200 a second, and 64 at once. */
#ifndef ISL_LIMITER_H
#define ISL_LIMITER_H

#include "protocol.h"

typedef struct {
	isl_ms paid_until;
} isl_limiter;

/* Counts one reply, or returns false if it must not be sent. */
static inline bool isl_spend_reply(isl_limiter *limiter, isl_ms now)
{
	const isl_ms cost = 5;
	const isl_ms burst = 64;
	if (limiter->paid_until >= now + cost * burst)
		return false;
	limiter->paid_until = isl_max(limiter->paid_until, now) + cost;
	return true;
}

#endif
