/* Each system's secure random source. Only a build with sealing has this file. */
#if defined(__linux__) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#endif
#include "platform.h"

#if defined(__3DS__)
#include <3ds.h>

/* The game's package lists the service ssl:C, and not ps:ps. libctru counts the users of a service. */
bool isl_os_secret(uint8_t *bytes, size_t size)
{
	if (R_FAILED(sslcInit(0)))
		return false;
	Result result = sslcGenerateRandomData(bytes, (u32)size);
	sslcExit();
	return R_SUCCEEDED(result);
}

#elif defined(__SWITCH__)
#include <switch.h>

/* randomGet would stretch the process's one seed, and cannot say that it failed. */
bool isl_os_secret(uint8_t *bytes, size_t size)
{
	if (R_FAILED(csrngInitialize()))
		return false;
	Result result = csrngGetRandomBytes(bytes, size);
	csrngExit();
	return R_SUCCEEDED(result);
}

#elif defined(__vita__)
#include <psp2/kernel/rng.h>

bool isl_os_secret(uint8_t *bytes, size_t size) { return sceKernelGetRandomNumber(bytes, size) == 0; }

#elif defined(_WIN32)
#include <windows.h>

#include <bcrypt.h>

bool isl_os_secret(uint8_t *bytes, size_t size) { return BCRYPT_SUCCESS(BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG)); }

#elif defined(__linux__) && !defined(__ANDROID__)
#include <sys/random.h>

bool isl_os_secret(uint8_t *bytes, size_t size) { return getrandom(bytes, size, GRND_NONBLOCK) == (ssize_t)size; }

#else
#include <stdlib.h>

/* Apple, the BSDs, and Android, which has getrandom only from version 9. */
bool isl_os_secret(uint8_t *bytes, size_t size)
{
	arc4random_buf(bytes, size);
	return true;
}
#endif
