/* Reads paths from standard input, one a line, and loads each with iniparser.
 * Answers with one line: "failed", or a word KEY=VALUE in hex for each setting. */
#include <iniparser/iniparser.h>
#include <stdio.h>
#include <string.h>

static void print_hex(const char *text)
{
	for (; *text; text++)
		printf("%02x", (unsigned char)*text);
}

int main(void)
{
	char path[4096];
	while (fgets(path, sizeof path, stdin)) {
		path[strcspn(path, "\n")] = '\0';
		dictionary *settings = iniparser_load(path);
		if (!settings)
			printf("failed");
		for (size_t i = 0; settings && i < (size_t)settings->size; i++) {
			if (!settings->key[i] || !settings->val[i])
				continue;
			print_hex(settings->key[i]);
			putchar('=');
			print_hex(settings->val[i]);
			putchar(' ');
		}
		iniparser_freedict(settings);
		putchar('\n');
		fflush(stdout);
	}
	return 0;
}
