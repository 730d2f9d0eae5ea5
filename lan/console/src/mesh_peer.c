/* Finding a peer, and giving its link something to send. */
#include "mesh_parts.h"

isl_peer *isl_find_peer(const isl_mesh *mesh, isl_id id)
{
	for (size_t slot = 0; id != 0 && slot < mesh->slots; slot++)
		if (mesh->peers[slot].id == id)
			return &mesh->peers[slot];
	return NULL;
}

isl_peer *isl_find_linked(const isl_mesh *mesh, isl_id id)
{
	isl_peer *peer = isl_find_peer(mesh, id);
	return peer && peer->linked ? peer : NULL;
}

isl_peer *isl_find_by_token(const isl_mesh *mesh, uint32_t token)
{
	EACH_LINKED(peer, mesh)
		if (isl_token(peer->link.config.local) == token)
			return peer;
	return NULL;
}

bool isl_has_left(const isl_mesh *mesh, const isl_peer *peer) { return peer->has_left && mesh->now < peer->ended_at + LINGER_TIME; }

bool isl_mesh_has_left(const isl_mesh *mesh, isl_id id)
{
	const isl_peer *peer = isl_find_peer(mesh, id);
	return peer && isl_has_left(mesh, peer);
}

void isl_mesh_trust(isl_peer *peer) { peer->trusted = true; }

isl_address isl_mesh_address_of(const isl_mesh *mesh, isl_id id)
{
	const isl_peer *peer = isl_find_peer(mesh, id);
	return peer ? isl_peer_address(peer) : ISL_NO_ADDRESS;
}

bool isl_mesh_has_space(const isl_mesh *mesh, size_t size) { return isl_pool_can_spare(&mesh->outgoing, size); }

isl_chain isl_mesh_make_entry(isl_mesh *mesh, uint8_t type, const isl_bytes *pieces, size_t count)
{
	isl_chain entry = 0;
	bool stored = true;
	for (size_t i = 0; i < count && stored; i++)
		stored = isl_chain_append(&mesh->outgoing, &entry, pieces[i], type);
	if (!stored)
		isl_chain_release(&mesh->outgoing, &entry);
	return entry;
}

void isl_mesh_release_entry(isl_mesh *mesh, isl_chain entry) { isl_chain_release(&mesh->outgoing, &entry); }

void isl_mesh_queue(isl_peer *peer, isl_chain entry, isl_order order) { isl_link_queue(&peer->link, entry, order); }

void isl_mesh_ping(isl_peer *peer) { isl_link_ping(&peer->link); }
