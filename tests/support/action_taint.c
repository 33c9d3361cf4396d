/* Runs every function with the keys and the random bytes marked as uninitialised, so that valgrind or
 * MemorySanitizer reports any branch or address that depends on them.
 *
 * A third argument plants a branch on a fresh key. The checker sees that only if it follows the random bytes. */
#include "action_io.h"
#include "secrets.h"

void declassify(void *data, size_t size) { MARK_PUBLIC(data, size); }

int secret_bytes(uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) out[i] = (uint8_t)(rand() >> 8);
    MARK_SECRET(out, size);
    return 0;
}

int main(int argc, char **argv) {
    int8_t fresh[MACRO(PRIMES)];
    uint8_t shared[MACRO(PUBLIC_BYTES)];
    read_cases(argv[1], argv[2]);
    MARK_SECRET(keys, sizeof keys);

    if (OURS(keygen)(fresh)) abort();
    if (argc > 3) {
        if (fresh[1] & 1) fputs("odd\n", stderr);
        return 0;
    }
    if (OURS(validate)(publics[0]) || OURS(action_validated)(shared, publics[0], fresh)) abort();
    MARK_SECRET(shared, sizeof shared);
    if (OURS(to_montgomery)(shared, shared)) abort();
#if MACRO(PUBLIC_BYTES) > MACRO(FP_BYTES)
    if (OURS(public_key)(shared, fresh)) abort();
#endif

    for (size_t i = 0; i < 2; i++) statuses[i] = OURS(action)(outputs[i], publics[i], keys[i]);
    write_results(2);
    if (!OURS(action_batch)(*outputs, *publics, *keys, statuses, n)) abort(); /* some cases are bad */
    write_results(n);
    return 0;
}
