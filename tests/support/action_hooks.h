/* For -include: hooks that change nothing until a test program defines its own, so that one compile serves all. */
#include <stddef.h>
#include <stdint.h>
#include <sys/random.h>

#define ISOGC_DECLASSIFY declassify
#define ISOGC_RANDOMBYTES secret_bytes

/* How many values were revealed, and how many of those were counts other than 0. */
__attribute__((weak)) long revealed[2];

__attribute__((weak)) void declassify(void *data, size_t size) {
    revealed[0]++;
    revealed[1] += size == sizeof(int64_t) && *(int64_t *)data;
}

__attribute__((weak)) int source_fails;

__attribute__((weak)) int secret_bytes(uint8_t *out, size_t size) { return source_fails || getrandom(out, size, 0) < 0; }
