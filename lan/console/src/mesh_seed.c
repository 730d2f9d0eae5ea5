/* Asking who is at an address. A seed without a port is a guess: each round asks the usual ports, and rounds are rarer. */
#include "mesh_parts.h"

#define EACH_SEED(s, mesh) for (isl_seed *(s) = (mesh)->seeds; (s) < (mesh)->seeds + (mesh)->seed_count; (s)++)

static bool is_guess(const isl_seed *seed) { return seed->address.port == 0; }

static isl_seed *seed_at(isl_mesh *mesh, isl_address address)
{
	EACH_SEED(seed, mesh)
		if (isl_same_address(seed->address, address))
			return seed;
	return NULL;
}

void isl_mesh_add_seed(isl_mesh *mesh, isl_address address)
{
	if (mesh->seed_count < sizeof mesh->seeds / sizeof *mesh->seeds && !seed_at(mesh, address))
		mesh->seeds[mesh->seed_count++] = (isl_seed){.address = address, .key = isl_new_key(mesh), .silent_since = mesh->now};
}

isl_seed *isl_find_seed(isl_mesh *mesh, isl_key key)
{
	EACH_SEED(seed, mesh)
		if (seed->key == key)
			return seed;
	return NULL;
}

/* Whether the machine is known to be there. */
static bool is_switched_on(isl_mesh *mesh, uint32_t ip)
{
	EACH_SEED(seed, mesh)
		if (seed->address.ip == ip && mesh->now < seed->up_until)
			return true;
	EACH_LINKED(peer, mesh)
		if (peer->route.path.address.ip == ip)
			return true;
	return isl_is_loopback(ip);
}

/* The wait for the next round grows with the silence. */
static isl_ms retry_after(const isl_seed *seed, isl_ms silence)
{
	if (is_guess(seed))
		return isl_min(isl_max(silence, FIRST_GUESS_RETRY), SLOWEST_GUESS);
	return isl_min(isl_max(silence / 8, isl_back_off(NEWCOMER_RETRY, seed->tries)), SLOWEST_NAMED_PROBE);
}

static void probe(isl_mesh *mesh, isl_seed *seed)
{
	isl_address to = seed->address;
	if (is_guess(seed)) {
		to.port = (uint16_t)(ISL_FIRST_PORT + seed->port_turn);
		seed->port_turn = (uint8_t)((seed->port_turn + 1) % ISL_PORTS);
	}
	isl_send_signal(mesh, isl_path_to(to), (isl_signal){.kind = ISL_PROBE, .key = seed->key});
	if (seed->port_turn == 0) {
		seed->tries++;
		seed->next_at = mesh->now + retry_after(seed, mesh->now - seed->silent_since);
	}
}

/* Orders the seeds that compete for the budget. A named port gets four tries for each of a guess, and guesses go port by port. */
static unsigned rank_of(const isl_seed *seed) { return (is_guess(seed) ? 2 + 4 * seed->tries : seed->tries) * ISL_PORTS + seed->port_turn; }

static bool is_found(const isl_mesh *mesh, const isl_seed *seed) { return seed->id == mesh->config.id || isl_find_linked(mesh, seed->id); }

static bool is_due(const isl_mesh *mesh, const isl_seed *seed) { return mesh->now >= seed->next_at && !is_found(mesh, seed); }

static isl_seed *most_urgent(isl_mesh *mesh)
{
	isl_seed *first = NULL;
	EACH_SEED(seed, mesh) {
		bool goes_before = !first || rank_of(seed) < rank_of(first);
		if (goes_before && is_due(mesh, seed))
			first = seed;
	}
	return first;
}

void isl_tick_seeds(isl_mesh *mesh)
{
	EACH_SEED(seed, mesh) {
		if (is_found(mesh, seed)) {
			seed->silent_since = mesh->now;
			seed->tries = 0;
		}
		while (is_due(mesh, seed) && is_switched_on(mesh, seed->address.ip))
			probe(mesh, seed);
	}
	for (isl_seed *seed = most_urgent(mesh); seed && isl_spend_probe(&mesh->probes, mesh->now, rank_of(seed) == 0); seed = most_urgent(mesh))
		probe(mesh, seed);
}

static void note_answer(const isl_mesh *mesh, isl_seed *seed, isl_id from)
{
	seed->id = from;
	seed->silent_since = mesh->now;
}

/* A guessed port that has answered is asked like a named one from then on. */
static void remember_port(isl_mesh *mesh, isl_address address, isl_id from)
{
	isl_mesh_add_seed(mesh, address);
	isl_seed *named = seed_at(mesh, address);
	if (named)
		note_answer(mesh, named, from);
}

void isl_on_info(isl_mesh *mesh, isl_path from, const isl_signal *info)
{
	isl_seed *seed = isl_find_seed(mesh, info->key);
	if (!seed || !isl_is_direct(from))
		return;
	seed->up_until = mesh->now + DIAL_TIME;
	if (seed->port_turn == 0)
		seed->next_at = isl_max(seed->next_at, mesh->now + SLOWEST_DIAL);
	if (info->from == mesh->config.id && !is_guess(seed))
		note_answer(mesh, seed, info->from);
	if (info->from == mesh->config.id || !isl_same_room(&info->room, &mesh->config.room))
		return;
	if (is_guess(seed))
		remember_port(mesh, (isl_address){seed->address.ip, from.address.port}, info->from);
	else
		note_answer(mesh, seed, info->from);
	isl_mesh_dial(mesh, info->from, from.address);
	isl_learn_game(mesh, info->from, info->fingerprint);
	isl_add_report(mesh, (isl_report){.kind = ISL_REPORT_SIGHTED, .of.sighting = {info->from, from.address, info->max_members}});
}
