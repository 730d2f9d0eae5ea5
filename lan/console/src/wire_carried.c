/* A carried state has only the low bits of its stamp, and in a bundle only the words that have changed lately. Its receiver
 * takes the rest from the last state that it has of that sender (docs/bundles.md). */
#include "wire.h"

enum { CLOCK_SIZE = 3, CLOCK_MASK = 0xFFFFFF };

static size_t word_count(size_t size) { return size / 4 + 1; }
static size_t mask_size(size_t size) { return (word_count(size) + 7) / 8; }

/* The first word has 3 bytes and the others 4, so that each float is one. */
static size_t word_start(size_t index) { return index == 0 ? 0 : 4 * index - 1; }
static size_t word_size(size_t index, size_t size) { return (4 * index + 3 < size ? 4 * index + 3 : size) - word_start(index); }
static isl_bytes word_of(isl_bytes body, size_t index) { return isl_span(body.data + word_start(index), word_size(index, body.size)); }

isl_words isl_words_within(isl_words words, size_t size) { return words & (((isl_words)1 << word_count(size)) - 1); }

isl_words isl_changed_words(isl_bytes a, isl_bytes b)
{
	isl_words changed = 0;
	if (a.size != b.size)
		return ISL_ALL_WORDS;
	for (size_t i = 0; i < word_count(a.size); i++)
		if (!isl_equal(word_of(a, i), word_of(b, i)))
			changed |= (isl_words)1 << i;
	return changed;
}

uint32_t isl_complete_sequence(const isl_carried *carried, uint32_t last)
{
	uint16_t ahead = (uint16_t)(carried->sequence - last);
	return ahead <= INT16_MAX ? last + ahead : last - (uint16_t)(last - carried->sequence);
}

bool isl_complete_carried(const isl_carried *carried, isl_state last, uint8_t *buffer, isl_state *state)
{
	uint32_t elapsed = (carried->clock - last.clock) & CLOCK_MASK;
	*state = (isl_state){isl_complete_sequence(carried, last.sequence), last.clock + elapsed, carried->data};
	if (carried->data.size == carried->size)
		return true;
	if (last.body.size != carried->size || elapsed > ISL_STEADY_TIME)
		return false;
	isl_reader unsteady = isl_read(carried->data);
	isl_writer w = isl_write(buffer, ISL_MAX_STATE_BODY);
	for (size_t i = 0; i < word_count(carried->size); i++)
		isl_put_bytes(&w, isl_has_word(carried->steady, i) ? word_of(last.body, i) : isl_take(&unsteady, word_size(i, carried->size)));
	state->body = isl_written(&w);
	return true;
}

void isl_get_carried_head(isl_reader *r, isl_carried *carried)
{
	carried->sequence = isl_get16(r);
	carried->clock = (uint32_t)isl_get(r, CLOCK_SIZE);
	carried->size = isl_get8(r);
	if (carried->size < ISL_STATE_SIZE || carried->size > ISL_MAX_STATE_BODY) {
		r->bad = true;
		carried->size = 0;
	}
	carried->steady = isl_words_within(isl_get(r, mask_size(carried->size)), carried->size);
}

void isl_put_carried_head(isl_writer *w, const isl_carried *carried)
{
	isl_put(w, carried->sequence, 2);
	isl_put(w, carried->clock, CLOCK_SIZE);
	isl_put(w, carried->size, 1);
	isl_put(w, carried->steady, mask_size(carried->size));
}

size_t isl_unsteady_size(const isl_carried *carried)
{
	size_t size = 0;
	for (size_t i = 0; i < word_count(carried->size); i++)
		if (!isl_has_word(carried->steady, i))
			size += word_size(i, carried->size);
	return size;
}

void isl_put_unsteady(isl_writer *w, const isl_carried *whole)
{
	for (size_t i = 0; i < word_count(whole->size); i++)
		if (!isl_has_word(whole->steady, i))
			isl_put_bytes(w, word_of(whole->data, i));
}
