/* For test programs on a group action. OURS(f) and MACRO(M) add the library's prefix.
 * Standard input has n public keys, and then n private ones. */
#include <stdio.h>
#include <stdlib.h>

#include HEADER

enum { MOST = 16 };

static uint8_t publics[MOST][MACRO(PUBLIC_BYTES)], outputs[MOST][MACRO(FP_BYTES)];
static int8_t keys[MOST][MACRO(PRIMES)];
static int statuses[MOST];
static size_t n;

static void read_cases(const char *backend, const char *count) {
    n = strtoul(count, NULL, 10);
    if (n > MOST || OURS(use_backend)(backend)) abort();
    if (fread(publics, sizeof *publics, n, stdin) != n || fread(keys, sizeof *keys, n, stdin) != n) abort();
}

/* A line for each: its status, and its output in hex. */
static void write_results(size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("%d ", statuses[i]);
        for (size_t at = sizeof *outputs; at--;) printf("%02x", outputs[i][at]);
        putchar('\n');
    }
}
