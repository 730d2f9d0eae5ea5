/* Byte strings in chains of small blocks. Links share a pool, so that memory goes where the
 * traffic is, and a message to everyone is stored once. */
#ifndef ISL_POOL_H
#define ISL_POOL_H

#include "bytes.h"

enum { ISL_BLOCK_DATA = 120 };

/* The number of a chain's first block, from 1. Chain 0 is empty. */
typedef uint16_t isl_chain;

typedef struct {
	isl_chain next;
	/* In a chain's first block. */
	isl_chain last;
	uint16_t size;
	uint8_t holders, tag;
	uint8_t data[ISL_BLOCK_DATA];
} isl_block;

typedef struct {
	isl_block *blocks;
	isl_chain first_free;
	size_t free;
	size_t reserve; /* blocks that only urgent data may take */
} isl_pool;

static inline size_t isl_blocks_for(size_t size) { return (size + ISL_BLOCK_DATA - 1) / ISL_BLOCK_DATA; }
static inline bool isl_pool_can_spare(const isl_pool *pool, size_t size) { return pool->free >= pool->reserve + isl_blocks_for(size); }
static inline isl_block *isl_block_at(const isl_pool *pool, isl_chain chain) { return &pool->blocks[chain - 1]; }
static inline size_t isl_chain_size(const isl_pool *pool, isl_chain chain) { return chain ? isl_block_at(pool, chain)->size : 0; }

void isl_pool_init(isl_pool *pool, isl_block *blocks, size_t count, size_t reserve);
/* Starts the chain if it is empty, with the caller as its holder. Fails whole. */
bool isl_chain_append(isl_pool *pool, isl_chain *chain, isl_bytes bytes, uint8_t tag);
void isl_chain_copy(const isl_pool *pool, isl_chain chain, size_t offset, size_t size, uint8_t *out);
/* Gives up one hold, and sets *chain to 0. */
void isl_chain_release(isl_pool *pool, isl_chain *chain);

#endif
