/* The order of succession: the members that are not guests and then the guests, each in order of admission. */
#include "room_election.h"

isl_id isl_rightful(const isl_roster *roster)
{
	for (int i = 0; i < roster->count; i++)
		if (!roster->seats[i].guest)
			return roster->seats[i].id;
	return roster->seats[0].id;
}

size_t isl_succession(const isl_roster *roster, isl_id *line)
{
	size_t size = 0;
	for (int guests = 0; guests <= 1; guests++)
		for (int i = 0; i < roster->count; i++)
			if (roster->seats[i].guest == guests)
				line[size++] = roster->seats[i].id;
	return size;
}
