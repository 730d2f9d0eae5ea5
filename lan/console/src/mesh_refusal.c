/* REFUSE, sent and received. */
#include "mesh_parts.h"

/* It speaks only for a room that exists: two newcomers that refused each other would both fail. */
void isl_refuse(isl_mesh *mesh, isl_path to, isl_key key, uint8_t cause)
{
	if (mesh->stage == ISL_PLAYING && isl_spend_reply(&mesh->stranger_replies, mesh->now))
		isl_send_signal(mesh, to, (isl_signal){.kind = ISL_REFUSE, .key = key, .cause = cause});
}

static bool any_dial_offers(const isl_mesh *mesh, isl_key key)
{
	EACH_SLOT(peer, mesh)
		if (isl_offers_key(mesh, peer, key))
			return true;
	return false;
}

void isl_on_refuse(isl_mesh *mesh, isl_path from, const isl_signal *refusal)
{
	bool answers_us = isl_find_seed(mesh, refusal->key) || any_dial_offers(mesh, refusal->key);
	if (answers_us && isl_is_direct(from))
		isl_add_report(mesh, (isl_report){.kind = ISL_REPORT_REFUSED, .of.refusal = refusal->cause});
}
