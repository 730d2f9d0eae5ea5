/* When a link is given up. */
#include "mesh_parts.h"

void isl_mesh_set_timeout(isl_mesh *mesh, isl_ms timeout) { mesh->strain.timeout = timeout; }

void isl_mesh_expect_timeout(isl_mesh *mesh, isl_ms timeout) { mesh->expected_timeout = timeout; }

isl_ms isl_mesh_timeout_of(const isl_mesh *mesh, const isl_peer *peer)
{
	if (!isl_has_skills(peer, ISL_KEEPS_FACTS))
		return ISL_TIMEOUT;
	/* Keep-alives are rare in bundles, and wait for the carrier. */
	bool bundled = mesh->carriage.role != ISL_STRAIGHT || mesh->now < mesh->carriage.bundled_until;
	return bundled ? isl_max(mesh->strain.timeout, ISL_TIMEOUT) : mesh->strain.timeout;
}

/* When the link ends as timed out, unless something comes before. */
static isl_ms expires_at(const isl_mesh *mesh, const isl_peer *peer)
{
	if (!isl_link_heard(&peer->link))
		return peer->linked_at + UNHEARD_TIME;
	isl_ms silent_at = isl_link_expires_at(&peer->link, isl_mesh_timeout_of(mesh, peer));
	isl_ms stranger_time = isl_max(isl_max(mesh->strain.timeout, mesh->expected_timeout), ISL_TIMEOUT) + STRANGER_MARGIN;
	return peer->trusted ? silent_at : isl_min(silent_at, peer->linked_at + stranger_time);
}

isl_reason isl_reason_to_end(const isl_mesh *mesh, const isl_peer *peer)
{
	if (mesh->now >= expires_at(mesh, peer))
		return ISL_TIMED_OUT;
	/* A stream can stand still although acks move, as on a path that drops only large datagrams. */
	isl_ms jam_time = isl_max(isl_mesh_timeout_of(mesh, peer), ISL_TIMEOUT) + JAM_MARGIN;
	bool jammed = isl_link_stuck_for(&peer->link, mesh->now) >= jam_time;
	return peer->link.failed || jammed ? ISL_BROKEN : ISL_NO_REASON;
}
