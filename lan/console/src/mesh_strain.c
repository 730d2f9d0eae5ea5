/* What makes all links more patient while the trouble is not theirs. */
#include "mesh_parts.h"

void isl_measure_strain(isl_mesh *mesh)
{
	isl_strain *strain = &mesh->strain;
	isl_air_fade(&strain->air, mesh->now);
	strain->links = strain->silent = strain->air.least = 0;
	EACH_LINKED(peer, mesh) {
		strain->links++;
		isl_air_note_least(&strain->air, peer->link.trip.base);
		if (isl_link_unanswered(&peer->link, mesh->now) >= ISL_SILENT_AFTER + peer->link.hold)
			strain->silent++;
	}
}
