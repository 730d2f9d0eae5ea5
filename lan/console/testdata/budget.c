/* budget BYTES: two links with that space for frames carry the largest entry and the largest state, and lose every third packet.
 * Then the membership lane must be no way around credit. */
#include "check.h"
#include "link.h"

enum { BLOCKS = 256, FRAME_TIME = 16 };

static uint8_t pattern[ISL_MAX_ENTRY];
static unsigned entries, states;

static void open_pair(isl_link *sender, isl_link *receiver, isl_pool *pool, uint16_t budget)
{
	static isl_strain strain;
	isl_link_config config = {.local = 1, .remote = 2, .remote_window = ISL_WINDOW, .budget = budget, .remote_lanes = true, .remote_polled = true};
	config.outgoing = config.incoming = pool;
	config.strain = &strain;
	isl_link_open(sender, 1, &config);
	config.local = 2;
	config.remote = 1;
	isl_link_open(receiver, 1, &config);
}

static void take(isl_link *link, isl_ms now, isl_packet packet)
{
	static uint8_t space[ISL_MAX_ENTRY];
	isl_reader frames;
	isl_frame delivery;
	CHECK(isl_parse_frames(packet.frames, &frames) && isl_link_accept(link, now, packet.number, frames));
	while (isl_link_next(link, isl_write(space, sizeof space), &delivery) == ISL_READ_DELIVERY) {
		bool is_state = delivery.type == ISL_FRAME_STATE;
		CHECK(isl_equal(delivery.data, isl_span(pattern, is_state ? ISL_MAX_STATE_BODY : sizeof pattern)));
		states += is_state;
		entries += !is_state;
	}
}

static void send_due(isl_link *from, isl_link *to, isl_ms now)
{
	uint8_t buffer[ISL_MAX_DATAGRAM];
	isl_link_tick(from, now);
	for (isl_packet packet = isl_link_poll(from, now, buffer); packet.frames.size > 0; packet = isl_link_poll(from, now, buffer)) {
		CHECK(packet.frames.size <= from->config.budget);
		if (packet.number % 3 != 2)
			take(to, now, packet);
	}
}

static isl_read_result read_from_membership_lane(isl_pool *pool, uint8_t type, uint8_t first_byte)
{
	static isl_link sender, receiver;
	uint8_t buffer[ISL_MAX_DATAGRAM], space[1];
	isl_chain entry = 0;
	isl_reader frames;
	isl_frame delivery;
	open_pair(&sender, &receiver, pool, ISL_MAX_FRAMES);
	CHECK(isl_chain_append(pool, &entry, isl_span(&first_byte, 1), type));
	isl_link_queue(&sender, entry, ISL_AHEAD);
	isl_packet packet = isl_link_poll(&sender, 1, buffer);
	CHECK(isl_parse_frames(packet.frames, &frames) && isl_link_accept(&receiver, 1, packet.number, frames));
	return isl_link_next(&receiver, isl_write(space, sizeof space), &delivery);
}

int main(int argc, char **argv)
{
	static isl_block blocks[BLOCKS];
	static isl_link sender, receiver;
	isl_pool pool;
	isl_chain entry = 0;
	isl_ms now = 1;
	CHECK(argc == 2);
	uint16_t budget = (uint16_t)strtoul(argv[1], NULL, 10);
	for (size_t i = 0; i < sizeof pattern; i++)
		pattern[i] = (uint8_t)(i % 251);
	isl_pool_init(&pool, blocks, BLOCKS, 0);
	open_pair(&sender, &receiver, &pool, budget);

	CHECK(isl_chain_append(&pool, &entry, isl_span(pattern, sizeof pattern), ISL_FRAME_MESSAGE));
	isl_link_queue(&sender, entry, ISL_IN_TURN);
	isl_chain_release(&pool, &entry);
	isl_link_offer_state(&sender, (isl_state){1, 0, isl_span(pattern, ISL_MAX_STATE_BODY)});
	for (; now < 2000; now += FRAME_TIME) {
		send_due(&sender, &receiver, now);
		send_due(&receiver, &sender, now);
	}
	CHECK(entries == 1 && states == 1 && pool.free == BLOCKS);

	CHECK(read_from_membership_lane(&pool, ISL_FRAME_CONTROL, ISL_CONTROL_STATUS) == ISL_READ_DELIVERY);
	CHECK(read_from_membership_lane(&pool, ISL_FRAME_MESSAGE, 0) == ISL_READ_VIOLATION);
	CHECK(read_from_membership_lane(&pool, ISL_FRAME_CONTROL, ISL_CONTROL_MAIL) == ISL_READ_VIOLATION);
	CHECK(read_from_membership_lane(&pool, ISL_FRAME_CONTROL, ISL_CONTROL_JOIN) == ISL_READ_VIOLATION);
	return 0;
}
