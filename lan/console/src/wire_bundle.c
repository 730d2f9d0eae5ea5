/* The bodies of CARRY and BUNDLE. */
#include "wire.h"

bool isl_parse_carry(isl_bytes body, isl_carried *carried)
{
	isl_reader r = isl_read(body);
	isl_get_carried_head(&r, carried);
	carried->data = isl_rest(&r);
	return !r.bad && carried->data.size == carried->size;
}

isl_bytes isl_make_carry(uint8_t *buffer, const isl_carried *whole)
{
	isl_writer w = isl_write(buffer, ISL_MAX_CARRIED);
	isl_put_carried_head(&w, whole);
	isl_put_bytes(&w, whole->data);
	return isl_written(&w);
}

bool isl_next_bundled(isl_reader *states, isl_id *from, isl_carried *carried)
{
	if (states->left == 0)
		return false;
	*from = isl_get32(states);
	isl_get_carried_head(states, carried);
	carried->data = isl_take(states, isl_unsteady_size(carried));
	states->bad = states->bad || !isl_valid_id(*from);
	return !states->bad;
}

bool isl_check_bundled(isl_bytes states)
{
	isl_reader r = isl_read(states);
	isl_id from = 0;
	isl_carried carried;
	while (isl_next_bundled(&r, &from, &carried))
		continue;
	return !r.bad;
}

isl_bytes isl_make_bundled(uint8_t *buffer, isl_id from, const isl_carried *whole)
{
	isl_writer w = isl_write(buffer, ISL_MAX_CARRIED);
	isl_put(&w, from, 4);
	isl_put_carried_head(&w, whole);
	isl_put_unsteady(&w, whole);
	return isl_written(&w);
}
