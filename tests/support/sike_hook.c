/* Hands both hooks for randomness, ours and the peer's, to the test. */
#include <stddef.h>
#include <stdint.h>

int (*test_source)(uint8_t *out, size_t size);

int test_random(uint8_t *out, size_t size) { return test_source(out, size); }

int randombytes(unsigned char *out, unsigned long long size) { return test_source(out, (size_t)size); }
