/* Keeps UDP port 5353 to itself until its input ends. */
#include "check.h"

#include <netinet/in.h>

int main(void)
{
	struct sockaddr_in everywhere = {.sin_family = AF_INET, .sin_port = htons(5353)};
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	CHECK(bind(fd, (struct sockaddr *)&everywhere, sizeof everywhere) == 0);
	puts("held");
	fflush(stdout);
	getchar();
	return 0;
}
