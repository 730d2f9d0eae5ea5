/* The system holds a datagram for a machine that is switched off for some 3 s, and charges it to the socket's buffer.
 * A desktop's stock buffer takes about 250, and when it is full nothing leaves for anyone. Probes never get half of that. */
#include "mesh_parts.h"

bool isl_spend_probe(isl_probe_budget *budget, isl_ms now, bool may_use_reserve)
{
	isl_ms burst = may_use_reserve ? PROBE_BURST : PROBE_BURST - PROBE_RESERVE;
	isl_ms full_at = isl_max(budget->full_at, now) + PROBE_INTERVAL;
	if (full_at > now + burst * PROBE_INTERVAL)
		return false;
	budget->full_at = full_at;
	return true;
}
