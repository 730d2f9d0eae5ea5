#ifndef HEX_H
#define HEX_H

#include "bytes.h"

#include <stdio.h>

static inline int hex_digit(char c) { return c <= '9' ? c - '0' : c - 'a' + 10; }

/* Decodes in place. */
static inline isl_bytes from_hex(char *text)
{
	size_t size = strlen(text) / 2;
	for (size_t i = 0; i < size; i++)
		text[i] = (char)(hex_digit(text[2 * i]) << 4 | hex_digit(text[2 * i + 1]));
	return isl_span(text, size);
}

static inline void print_hex(isl_bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++) {
		putchar("0123456789abcdef"[bytes.data[i] >> 4]);
		putchar("0123456789abcdef"[bytes.data[i] & 15]);
	}
}

/* Cuts the first word off a line. */
static inline char *next_word(char **line)
{
	char *word = *line;
	*line += strcspn(word, " \n");
	if (**line)
		*(*line)++ = '\0';
	return word;
}

#endif
