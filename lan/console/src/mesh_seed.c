/* PROBE and INFO: asking who is at an address, and being asked. */
#include "mesh_parts.h"

void isl_mesh_add_seed(isl_mesh *mesh, isl_address address)
{
	if (mesh->seed_count < ISL_MAX_SEEDS)
		mesh->seeds[mesh->seed_count++] = (isl_seed){.address = address, .key = isl_new_key(mesh)};
}

isl_seed *isl_find_seed(isl_mesh *mesh, isl_key key)
{
	for (size_t i = 0; i < mesh->seed_count; i++)
		if (mesh->seeds[i].key == key)
			return &mesh->seeds[i];
	return NULL;
}

static void probe(isl_mesh *mesh, isl_seed *seed)
{
	int first_port = seed->address.port ? seed->address.port : ISL_FIRST_PORT;
	int ports = seed->address.port ? 1 : ISL_PORTS;
	for (int i = 0; i < ports; i++) {
		isl_address to = {seed->address.ip, (uint16_t)(first_port + i)};
		isl_send_signal(mesh, isl_path_to(to), (isl_signal){.kind = ISL_PROBE, .key = seed->key});
	}
	seed->tries++;
	seed->next_at = mesh->now + isl_back_off(PROBE_RETRY, seed->tries);
}

void isl_tick_seeds(isl_mesh *mesh)
{
	for (isl_seed *seed = mesh->seeds; seed < mesh->seeds + mesh->seed_count; seed++) {
		if (isl_find_linked(mesh, seed->id))
			seed->tries = 0;
		else if (mesh->now >= seed->next_at)
			probe(mesh, seed);
	}
}

void isl_on_info(isl_mesh *mesh, isl_path from, const isl_signal *info)
{
	isl_seed *seed = isl_find_seed(mesh, info->key);
	bool from_our_room = info->from != mesh->config.id && isl_same_room(&info->room, &mesh->config.room);
	if (!seed || !isl_is_direct(from) || !from_our_room)
		return;
	seed->id = info->from;
	isl_add_report(mesh, (isl_report){.kind = ISL_REPORT_SIGHTED, .of.sighting = {info->from, from.address, info->max_members}});
}

void isl_on_probe(isl_mesh *mesh, isl_path from, const isl_signal *probe, size_t size)
{
	if (isl_is_direct(from) && isl_spend_reply(&mesh->stranger_replies, mesh->now))
		isl_add_report(mesh, (isl_report){.kind = ISL_REPORT_PROBED, .of.probe = {from.address, probe->key, probe->first, (uint16_t)size}});
}

/* Lists as many whole members as fit, from the one that was asked for. */
void isl_mesh_answer(isl_mesh *mesh, const isl_probe *probe, isl_id host, uint8_t max_members, const isl_info_member *members, uint8_t count)
{
	isl_writer w = isl_write(mesh->datagram, probe->size < ISL_MAX_OWN_DATAGRAM ? probe->size : ISL_MAX_OWN_DATAGRAM);
	isl_signal info = {.version = ISL_VERSION, .kind = ISL_INFO, .key = probe->key, .first = probe->first, .from = mesh->config.id};
	info.room = mesh->config.room;
	info.host = host;
	info.max_members = max_members;
	info.total = count;
	isl_put_signal(&w, &info);
	isl_bytes whole = isl_written(&w);
	for (int i = probe->first; i < count && !w.full; i++) {
		isl_put_info_member(&w, &members[i]);
		if (!w.full)
			whole = isl_written(&w);
	}
	isl_transmit(mesh, isl_path_to(probe->from), whole);
}
