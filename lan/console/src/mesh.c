/* A mesh's memory, its time and its stage. */
#include "mesh_parts.h"

/* Two full rooms may meet, and newcomers knock meanwhile. */
size_t isl_mesh_slots(unsigned capacity) { return 2 * (size_t)capacity + 4; }

/* Small controls for every link, and a few that list the whole room or its facts. */
static size_t outgoing_reserve(unsigned capacity)
{
	size_t lists = 4 * (isl_blocks_for(12 * (size_t)capacity + 16) + isl_blocks_for(ISL_MAX_FACTS_ENTRY)) + isl_blocks_for(ISL_DOOR_SIZE(capacity));
	return 3 * isl_mesh_slots(capacity) + lists;
}

static size_t message_blocks(unsigned capacity) { return isl_blocks_for(4096 * ((size_t)capacity + 6)) + ISL_SHARED_BLOCKS; }
static size_t outgoing_blocks(unsigned capacity) { return outgoing_reserve(capacity) + message_blocks(capacity); }

/* The longest entry, half received from every other member at once, and the segment that ends one. */
static size_t incoming_reserve(unsigned capacity) { return (capacity - 1) * isl_blocks_for(ISL_MAX_ENTRY) + isl_blocks_for(ISL_MAX_CONTROL); }
static size_t incoming_blocks(unsigned capacity) { return incoming_reserve(capacity) + isl_blocks_for(1024 * ((size_t)capacity + 12)); }

static size_t sealing_size(size_t slots) { return ISL_CAN_SEAL ? sizeof(isl_sealing) + slots * sizeof(isl_peer_seal) : 0; }

size_t isl_mesh_memory_size(unsigned capacity)
{
	size_t tables = isl_mesh_slots(capacity) * (sizeof(isl_peer) + sizeof(isl_report)) + sealing_size(isl_mesh_slots(capacity));
	return tables + (outgoing_blocks(capacity) + incoming_blocks(capacity)) * sizeof(isl_block);
}

static void start_sealing(isl_mesh *mesh, isl_secret *secret, void *memory)
{
	mesh->sealing = memset(memory, 0, sealing_size(mesh->slots));
	mesh->sealing->secret.password = secret->password;
	isl_draw(secret, mesh->sealing->secret.seed, ISL_SEED_SIZE);
}

void isl_mesh_start(isl_mesh *mesh, isl_ms now, const isl_mesh_config *config, unsigned capacity, void *memory)
{
	mesh->config = *config;
	mesh->stage = ISL_JOINING;
	mesh->strain.timeout = ISL_TIMEOUT;
	mesh->now = mesh->ticked_at = mesh->outage.heard_at = mesh->carriage.load.since = now;
	isl_empty_bag(&mesh->posts);
	mesh->slots = isl_mesh_slots(capacity);
	if (ISL_CAN_SEAL && config->secret)
		start_sealing(mesh, config->secret, memory);
	mesh->peers = memset((uint8_t *)memory + sealing_size(mesh->slots), 0, mesh->slots * sizeof(isl_peer));
	mesh->reports.waiting = (void *)(mesh->peers + mesh->slots);
	mesh->message_blocks = message_blocks(capacity);
	isl_block *blocks = (void *)(mesh->reports.waiting + mesh->slots);
	isl_pool_init(&mesh->outgoing, blocks, outgoing_blocks(capacity), outgoing_reserve(capacity));
	isl_pool_init(&mesh->incoming, blocks + outgoing_blocks(capacity), incoming_blocks(capacity), incoming_reserve(capacity));
}

void isl_mesh_set_program(isl_mesh *mesh, const isl_program *program)
{
	mesh->config.fingerprint = program->fingerprint;
	if (program->has_channels)
		mesh->config.channels = program->channels;
	mesh->strain.prompt = program->prompt;
}

void isl_mesh_advance(isl_mesh *mesh, isl_ms now)
{
	isl_ms gap = now - mesh->ticked_at;
	mesh->now = now;
	mesh->strain.own_wait = mesh->strain.prompt && gap <= PROMPT_GAP ? 0 : gap;
}

/* A member that leaves may not be polled again, so its last words wait for nothing. */
void isl_mesh_set_stage(isl_mesh *mesh, isl_stage stage)
{
	mesh->stage = stage;
	if (isl_mesh_active(mesh))
		return;
	mesh->outage.holding = false;
	if (isl_is_private(mesh))
		isl_wipe(&mesh->sealing->secret.password, sizeof(isl_password)); /* no exchange begins any more */
	if (stage == ISL_ENDED && isl_is_private(mesh))
		isl_wipe(mesh->sealing, sealing_size(mesh->slots));
	if (stage == ISL_ENDED)
		isl_take_role(mesh, ISL_STRAIGHT, 0);
	else if (mesh->carriage.role == ISL_CARRIED)
		isl_go_straight(mesh); /* the carrier takes no posts after our LEAVE */
}

void isl_mesh_want(isl_mesh *mesh, const isl_id *ids, size_t count)
{
	memcpy(mesh->wanted, ids, count * sizeof *ids);
	mesh->wanted_count = count;
}

void isl_mesh_tick_dials(isl_mesh *mesh)
{
	isl_tick_dials(mesh);
	isl_tick_seeds(mesh);
}
