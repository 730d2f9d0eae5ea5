/* Brings a password to Unicode's NFC, as the Go core does. It orders and composes the marks below U+10000, passes whatever NFC
 * never changes, and refuses the rest. So it never comes to another result. */
#include "seal.h"

#ifdef ISLE_LAN_SEALING
#include "seal_unicode.h"

#define COUNT(table) (sizeof(table) / sizeof *(table))

/* MOST_MARKS follow each other, as far as any writing stacks them. Go breaks up a run of more than 30. */
enum { MOST_MARKS = 8, MOST_PARTS = 4 };

/* A character of class 0, taken apart, and the marks of other classes that follow it. */
typedef struct {
	uint32_t all[MOST_PARTS + MOST_MARKS];
	size_t size;
} cluster;

/* NULL if it is no mark that this file knows. */
static const isl_mark_range *find_mark(uint32_t c)
{
	for (size_t i = 0; i < COUNT(isl_marks); i++)
		if (c >= isl_marks[i].first && c <= isl_marks[i].last)
			return &isl_marks[i];
	return NULL;
}

static uint8_t class_of(uint32_t c)
{
	const isl_mark_range *range = find_mark(c);
	return range ? range->combining_class : 0;
}

static bool is_refused(uint32_t c)
{
	for (size_t i = 0; i < COUNT(isl_refused); i++)
		if (c >= isl_refused[i].first && c <= isl_refused[i].last)
			return true;
	return false;
}

/* NULL unless it ends in a mark that another could go before, or NFC takes it apart for good. */
static const isl_composition *parts_of(uint32_t composed)
{
	for (size_t i = 0; i < COUNT(isl_compositions); i++)
		if (isl_compositions[i].composed == composed && class_of(isl_compositions[i].mark) != 0)
			return &isl_compositions[i];
	for (size_t i = 0; i < COUNT(isl_exclusions); i++)
		if (isl_exclusions[i].composed == composed)
			return &isl_exclusions[i];
	return NULL;
}

/* 0 if the two do not compose. */
static uint32_t composed_of(uint32_t base, uint32_t mark)
{
	for (size_t i = 0; i < COUNT(isl_compositions); i++)
		if (isl_compositions[i].base == base && isl_compositions[i].mark == mark)
			return isl_compositions[i].composed;
	return 0;
}

static void insert(cluster *c, size_t place, uint32_t character)
{
	memmove(c->all + place + 1, c->all + place, (c->size++ - place) * sizeof *c->all);
	c->all[place] = character;
}

/* Starts a cluster with a character, taken apart. */
static void decompose(cluster *c, uint32_t character)
{
	c->size = 0;
	for (const isl_composition *parts = parts_of(character); parts; parts = parts_of(character)) {
		insert(c, 0, parts->mark);
		character = parts->base;
	}
	insert(c, 0, character);
}

/* Marks are in the order of their classes, and within one as they were typed. */
static void add_mark(cluster *c, uint32_t mark)
{
	size_t place = c->size;
	while (place > 0 && class_of(c->all[place - 1]) > class_of(mark))
		place--;
	insert(c, place, mark);
}

static void put_utf8(isl_writer *w, uint32_t c)
{
	static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
	unsigned more = (unsigned)(c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
	isl_put(w, leads[more] | c >> 6 * more, 1);
	while (more-- > 0)
		isl_put(w, 0x80 | (c >> 6 * more & 0x3F), 1);
}

/* A mark that stays blocks the later ones of its class. */
static void recompose(cluster *c)
{
	size_t kept = c->size > 0;
	for (size_t i = 1; i < c->size; i++) {
		bool blocked = class_of(c->all[kept - 1]) == class_of(c->all[i]);
		uint32_t composed = blocked ? 0 : composed_of(c->all[0], c->all[i]);
		if (composed)
			c->all[0] = composed;
		else
			c->all[kept++] = c->all[i];
	}
	c->size = kept;
}

/* Writes the cluster and begins the next, unless the character completes it, as the second half of an Indic vowel does. */
static void add_class_zero(isl_writer *w, cluster *c, uint32_t character)
{
	recompose(c);
	uint32_t whole = c->size == 1 ? composed_of(c->all[0], character) : 0;
	for (size_t i = 0; !whole && i < c->size; i++)
		put_utf8(w, c->all[i]);
	decompose(c, whole ? whole : character);
}

/* In two cases that no writing has, Go's package norm composes what Unicode leaves apart. */
static bool go_may_differ(const cluster *c, uint32_t character)
{
	if (c->size == 0)
		return false;
	uint32_t base = c->all[0];
	bool mistakes_the_base = base > UINT16_MAX && composed_of(base & UINT16_MAX, character);
	bool reaches_past_the_base = find_mark(base) && c->size > 1 && class_of(character) != 0;
	return mistakes_the_base || reaches_past_the_base;
}

static isl_password_fault compose(isl_bytes text, isl_writer *w, cluster *c)
{
	unsigned marks_in_a_row = 0;
	for (isl_reader r = isl_read(text); r.left > 0 && !w->full;) {
		uint32_t character = isl_next_character(&r);
		if (character >= ISL_NOT_A_CHARACTER || character < 0x20 || (character >= 0x7F && character <= 0x9F))
			return ISL_PASSWORD_MALFORMED;
		marks_in_a_row = find_mark(character) ? marks_in_a_row + 1 : 0;
		if (marks_in_a_row > MOST_MARKS || is_refused(character) || go_may_differ(c, character))
			return ISL_PASSWORD_UNCOMPOSABLE;
		if (class_of(character) != 0)
			add_mark(c, character);
		else
			add_class_zero(w, c, character);
	}
	add_class_zero(w, c, 0); /* which completes nothing, and is never written */
	return w->full || w->size == 0 ? ISL_PASSWORD_MALFORMED : ISL_PASSWORD_VALID;
}

static bool is_blank(uint8_t c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

static isl_bytes trim(isl_bytes text)
{
	const isl_bytes byte_order_mark = isl_text("\xEF\xBB\xBF");
	isl_reader r = isl_read(text);
	if (isl_equal(isl_take(&r, byte_order_mark.size), byte_order_mark))
		text = isl_rest(&r);
	while (text.size > 0 && is_blank(text.data[0]))
		text = isl_span(text.data + 1, text.size - 1);
	while (text.size > 0 && is_blank(text.data[text.size - 1]))
		text.size--;
	return text;
}

isl_password_fault isl_parse_password(isl_bytes text, isl_password *password)
{
	cluster c = {.size = 0};
	isl_writer w = isl_write(password->bytes, sizeof password->bytes);
	isl_password_fault fault = compose(trim(text), &w, &c);
	password->size = (uint8_t)w.size;
	isl_wipe(&c, sizeof c);
	return fault;
}
#endif
