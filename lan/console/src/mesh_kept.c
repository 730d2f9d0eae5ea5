/* The states that wait for the next bundles. */
#include "mesh_parts.h"

static void keep(isl_mesh *mesh, isl_kept *kept, isl_state state, isl_words steady)
{
	kept->whole = (isl_carried){.sequence = state.sequence, .clock = state.clock, .size = (uint8_t)state.body.size, .steady = steady, .data = state.body};
	kept->serial = ++mesh->rounds.serial;
	kept->until = mesh->now + KEEP_TIME;
}

static bool is_kept(const isl_mesh *mesh, const isl_kept *kept, isl_state state) { return mesh->now < kept->until && kept->whole.sequence == state.sequence; }

void isl_mesh_keep(isl_mesh *mesh, isl_peer *peer, isl_state state, isl_words steady)
{
	if (!is_kept(mesh, &peer->cargo.kept, state))
		keep(mesh, &peer->cargo.kept, state, steady);
}

void isl_mesh_forget_kept(isl_peer *peer) { peer->cargo.kept.until = 0; }

bool isl_mesh_has_carried(const isl_mesh *mesh, uint32_t sequence) { return mesh->posts.own.serial && mesh->posts.own.whole.sequence == sequence; }

/* Takes the state after `last`, and returns its steady words. */
static isl_words follow_words(isl_steadiness *s, const isl_carried *last, isl_state state)
{
	isl_words steady = 0;
	/* Members may have states that went another way. After a pause, they have none that is recent enough. */
	bool unbroken = state.sequence == last->sequence + 1 && state.clock - last->clock <= ISL_STEADY_TIME / 2;
	isl_words changed = unbroken ? isl_changed_words(last->data, state.body) : ISL_ALL_WORDS;
	for (size_t i = 0; i < ISL_MAX_WORDS; i++) {
		if (isl_has_word(changed, i))
			s->changed_at[i] = state.clock;
		else if (state.clock - s->changed_at[i] > ISL_STEADY_TIME)
			steady |= (isl_words)1 << i;
	}
	return isl_words_within(steady, state.body.size);
}

/* When a state that is offered now goes to the carrier. Where rounds are so slow that most states would only replace one another
 * there, some are skipped. That keeps the others fresh, as delaying them would not. One that is skipped goes after all if no
 * other follows. */
static isl_ms state_due_at(const isl_mesh *mesh)
{
	isl_ms pace = mesh->carriage.pace;
	isl_ms not_before = mesh->posts.state_sent_at + pace / 2;
	return mesh->now < not_before ? not_before + isl_min(pace, LEAST_POST_WAIT) : mesh->now;
}

void isl_keep_own(isl_mesh *mesh, isl_state state)
{
	isl_posts *posts = &mesh->posts;
	if (is_kept(mesh, &posts->own, state))
		return;
	isl_words steady = follow_words(&posts->steadiness, &posts->own.whole, state);
	state.body.data = memcpy(posts->steadiness.body, state.body.data, state.body.size);
	keep(mesh, &posts->own, state, steady);
	posts->state_waits = true;
	posts->state_at = state_due_at(mesh);
}
