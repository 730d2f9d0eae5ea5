/* Bounded reading and writing, a byte at a time, so that nothing is unaligned. */
#ifndef ISL_BYTES_H
#define ISL_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
	const uint8_t *data;
	size_t size;
} isl_bytes;

#define ISL_NO_BYTES ((isl_bytes){NULL, 0})

/* Past its end a reader gives zeros and sets `bad`, so callers check once. */
typedef struct {
	const uint8_t *at;
	size_t left;
	bool bad;
} isl_reader;

/* A writer drops what does not fit and sets `full`. */
typedef struct {
	uint8_t *data;
	size_t size, capacity;
	bool full;
} isl_writer;

static inline isl_bytes isl_span(const void *data, size_t size)
{
	isl_bytes bytes = {(const uint8_t *)data, size};
	return bytes;
}

static inline isl_bytes isl_text(const char *text) { return isl_span(text, strlen(text)); }

static inline bool isl_equal(isl_bytes a, isl_bytes b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline isl_reader isl_read(isl_bytes bytes)
{
	isl_reader r = {bytes.data, bytes.size, false};
	return r;
}

static inline isl_bytes isl_take(isl_reader *r, size_t size)
{
	isl_bytes taken = {r->at, size};
	if (size > r->left) {
		r->bad = true;
		r->left = taken.size = 0;
	} else if (size > 0) {
		r->at += size;
		r->left -= size;
	}
	return taken;
}

static inline isl_bytes isl_rest(isl_reader *r) { return isl_take(r, r->left); }

static inline uint64_t isl_get(isl_reader *r, size_t size)
{
	isl_bytes bytes = isl_take(r, size);
	uint64_t value = 0;
	while (bytes.size > 0)
		value = value << 8 | bytes.data[--bytes.size];
	return value;
}

static inline uint8_t isl_get8(isl_reader *r) { return (uint8_t)isl_get(r, 1); }
static inline uint16_t isl_get16(isl_reader *r) { return (uint16_t)isl_get(r, 2); }
static inline uint32_t isl_get32(isl_reader *r) { return (uint32_t)isl_get(r, 4); }
static inline isl_bytes isl_get_text(isl_reader *r) { return isl_take(r, isl_get8(r)); }

static inline uint32_t isl_get_big(isl_reader *r, size_t size)
{
	uint32_t value = 0;
	while (size-- > 0)
		value = value << 8 | isl_get8(r);
	return value;
}

static inline isl_writer isl_write(uint8_t *data, size_t capacity)
{
	isl_writer w = {NULL, 0, capacity, false};
	w.data = data;
	return w;
}

static inline isl_bytes isl_written(const isl_writer *w) { return isl_span(w->data, w->size); }

static inline void isl_put_bytes(isl_writer *w, isl_bytes bytes)
{
	if (bytes.size > w->capacity - w->size) {
		w->full = true;
	} else if (bytes.size > 0) {
		memcpy(w->data + w->size, bytes.data, bytes.size);
		w->size += bytes.size;
	}
}

static inline void isl_put(isl_writer *w, uint64_t value, size_t size)
{
	if (size > w->capacity - w->size) {
		w->full = true;
		return;
	}
	for (; size > 0; size--, value >>= 8)
		w->data[w->size++] = (uint8_t)value;
}

static inline void isl_put_big(isl_writer *w, uint32_t value, size_t size)
{
	while (size-- > 0)
		isl_put(w, value >> (8 * size), 1);
}

static inline void isl_put_text(isl_writer *w, isl_bytes text)
{
	isl_put(w, text.size, 1);
	isl_put_bytes(w, text);
}

static inline void isl_pad(isl_writer *w, size_t size)
{
	if (size > w->size)
		isl_put(w, 0, size - w->size);
}

#endif
