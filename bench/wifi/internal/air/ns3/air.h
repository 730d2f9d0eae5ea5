/* What Go sees of the network. Times are in nanoseconds from when all stations had associated. */
#ifndef AIR_H
#define AIR_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { AIR_CABLE, AIR_G, AIR_N, AIR_AC } air_attachment;

typedef struct {
	air_attachment access_point;
	const air_attachment *members;
	int count;
	uint64_t seed;
	bool decode_all;
} air_layout;

/* The data is valid until the next advance, and NULL if nothing arrived. */
typedef struct {
	int64_t at;
	int from, to, size;
	const uint8_t *data;
} air_arrival;

typedef struct {
	int64_t used, frames;
} air_usage;

typedef struct {
	bool (*open)(air_layout layout);
	void (*send)(int from, int to, const uint8_t *data, int size);
	air_arrival (*advance)(int64_t until);
	void (*block)(int64_t duration);
	air_usage (*usage)(void);
} air_calls;

#endif
