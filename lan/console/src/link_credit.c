/* A receiver whose application does not read makes its senders wait, by sending them no CREDIT. This is the sender's side.
 * This peer grants none: it reads only when its game polls, so its window is what makes a sender wait. */
#include "link_parts.h"

bool isl_credit_available(const isl_credit *credit)
{
	uint32_t reserve = credit->leaving ? ISL_LEAVING_CREDIT : 0;
	return !credit->required || isl_after(credit->limit + reserve, credit->used);
}

bool isl_credit_covers(const isl_credit *credit, size_t cost) { return !credit->required || !isl_after(credit->used + (uint32_t)cost, credit->limit); }

void isl_note_waiting(isl_credit *credit, isl_ms now, bool has_data)
{
	if (!has_data || isl_credit_available(credit))
		credit->blocked_since = 0;
	else if (!credit->blocked_since)
		credit->blocked_since = now;
}

bool isl_on_credit(isl_credit *credit, isl_bytes entry)
{
	isl_control control;
	if (!isl_parse_control(entry, &control, NULL))
		return false;
	if (isl_after(control.number, credit->limit)) {
		credit->limit = control.number;
		credit->blocked_since = 0;
	}
	return true;
}
