#include "pool.h"

static void give_back(isl_pool *pool, isl_chain block)
{
	isl_block_at(pool, block)->next = pool->first_free;
	pool->first_free = block;
	pool->free++;
}

static isl_chain take(isl_pool *pool)
{
	isl_chain block = pool->first_free;
	pool->first_free = isl_block_at(pool, block)->next;
	pool->free--;
	isl_block_at(pool, block)->next = 0;
	return block;
}

void isl_pool_init(isl_pool *pool, isl_block *blocks, size_t count, size_t reserve)
{
	*pool = (isl_pool){blocks, 0, 0, reserve};
	for (; count > 0; count--)
		give_back(pool, (isl_chain)count);
}

bool isl_chain_append(isl_pool *pool, isl_chain *chain, isl_bytes bytes, uint8_t tag)
{
	size_t size = isl_chain_size(pool, *chain);
	if (isl_blocks_for(size + bytes.size) - isl_blocks_for(size) > pool->free)
		return false;
	for (isl_reader r = isl_read(bytes); r.left > 0;) {
		size_t used = size % ISL_BLOCK_DATA;
		if (*chain == 0) {
			*chain = take(pool);
			isl_block_at(pool, *chain)->last = *chain;
			isl_block_at(pool, *chain)->holders = 1;
			isl_block_at(pool, *chain)->tag = tag;
		} else if (used == 0) {
			isl_chain added = take(pool);
			isl_block_at(pool, isl_block_at(pool, *chain)->last)->next = added;
			isl_block_at(pool, *chain)->last = added;
		}
		isl_block *first = isl_block_at(pool, *chain);
		isl_bytes piece = isl_take(&r, r.left < ISL_BLOCK_DATA - used ? r.left : ISL_BLOCK_DATA - used);
		memcpy(isl_block_at(pool, first->last)->data + used, piece.data, piece.size);
		size += piece.size;
		first->size = (uint16_t)size;
	}
	return true;
}

void isl_chain_copy(const isl_pool *pool, isl_chain chain, size_t offset, size_t size, uint8_t *out)
{
	for (; size > 0; chain = isl_block_at(pool, chain)->next) {
		if (offset >= ISL_BLOCK_DATA) {
			offset -= ISL_BLOCK_DATA;
			continue;
		}
		size_t piece = size < ISL_BLOCK_DATA - offset ? size : ISL_BLOCK_DATA - offset;
		memcpy(out, isl_block_at(pool, chain)->data + offset, piece);
		out += piece;
		size -= piece;
		offset = 0;
	}
}

void isl_chain_release(isl_pool *pool, isl_chain *chain)
{
	isl_chain block = *chain;
	*chain = 0;
	if (block == 0 || --isl_block_at(pool, block)->holders > 0)
		return;
	while (block != 0) {
		isl_chain next = isl_block_at(pool, block)->next;
		give_back(pool, block);
		block = next;
	}
}
