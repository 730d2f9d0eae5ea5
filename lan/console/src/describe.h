/* Sentences with the details of one failure. */
#ifndef ISL_DESCRIBE_H
#define ISL_DESCRIBE_H

#include "room.h"

typedef struct {
	char text[256];
} isl_sentence;

/* Says why a stay has ended. */
void isl_describe_end(const isl_room *room, isl_sentence *sentence);

#endif
