/* What holds for the game's messages in both directions. */
#include "game.h"

bool isl_game_passes(isl_bytes message)
{
	if (message.size < ISL_GAME_HEADER)
		return false;
	uint8_t type = message.data[0];
	if (type == ISL_GAME_STATE)
		return isl_check_state(isl_game_body(message)) == ISL_VALID;
	return type != ISL_GAME_LEAVE && type != ISL_GAME_HOST_ASSIGN && type != ISL_GAME_ASSIGN_ID;
}

void isl_game_copy_name(char *out, isl_bytes name)
{
	isl_reader r = isl_read(name);
	for (int i = 0; i < ISL_TAIL_NAME; i++) {
		out[i] = (char)isl_next_ascii(&r);
		if (!out[i])
			return;
	}
}
