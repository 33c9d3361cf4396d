/* How the test programs talk: the backend is the first argument, a, kernel_x and points_x arrive on
 * standard input, and the status (one byte), a_out and points_x leave on standard output. */
#include <stdio.h>
#include <stdlib.h>

#include HEADER

enum { EXIT_NO_BACKEND = 77 };

static uint8_t a[ELEMENT_BYTES], kernel_x[ELEMENT_BYTES], a_out[ELEMENT_BYTES];
static uint8_t points_x[POINTS * ELEMENT_BYTES + 1]; /* C has no empty arrays */

static void read_call(const char *backend) {
    if (USE_BACKEND(backend) != 0) exit(EXIT_NO_BACKEND);
    size_t elements = fread(a, ELEMENT_BYTES, 1, stdin);
    elements += fread(kernel_x, ELEMENT_BYTES, 1, stdin);
    elements += fread(points_x, ELEMENT_BYTES, POINTS, stdin);
    if (elements != 2 + POINTS) abort();
}

/* A build with OpenMP is meant to watch a team, so the one-core code must not pass in its place. */
static inline void require_team(void) {
#ifdef _OPENMP
    if (CORES_USED() < 2) abort();
#endif
}

static void write_result(int status) {
    putchar(status);
    fwrite(a_out, ELEMENT_BYTES, 1, stdout);
    fwrite(points_x, ELEMENT_BYTES, POINTS, stdout);
}
