/* The addresses that a member may have. */
#include "mesh_parts.h"

size_t isl_count_addresses(const isl_address_list *list)
{
	size_t count = 0;
	while (count < ISL_MAX_ADDRESSES && list->all[count].port)
		count++;
	return count;
}

/* ISL_MAX_ADDRESSES if the list lacks it. */
static size_t index_of(const isl_address_list *list, isl_address address)
{
	size_t i = 0;
	while (i < ISL_MAX_ADDRESSES && !isl_same_address(list->all[i], address))
		i++;
	return i;
}

bool isl_has_address(const isl_address_list *list, isl_address address) { return index_of(list, address) < ISL_MAX_ADDRESSES; }

static void move_to(isl_address_list *list, isl_address address, size_t place)
{
	size_t vacated = isl_has_address(list, address) ? index_of(list, address) : ISL_MAX_ADDRESSES - 1;
	for (size_t i = vacated; i > place; i--)
		list->all[i] = list->all[i - 1];
	list->all[place] = address;
}

bool isl_add_address(isl_address_list *list, isl_address address)
{
	if (address.port == 0 || isl_has_address(list, address))
		return false;
	move_to(list, address, isl_count_addresses(list) == 0 ? 0 : 1);
	return true;
}

void isl_promote_address(isl_address_list *list, isl_address address)
{
	if (address.port != 0)
		move_to(list, address, 0);
}

/* What the teller calls loopback is its own machine. */
isl_address isl_mesh_reachable(const isl_peer *teller, isl_address address)
{
	if (isl_is_loopback(address.ip))
		address.ip = isl_peer_address(teller).ip;
	return address.ip ? address : ISL_NO_ADDRESS;
}
