/* Repeated calls on one input. Each prints on standard error how many cores ran it. */
#include <string.h>

#include "chain_io.h"

enum { UNWRITTEN = 0x5a };

typedef struct {
    int status;
    uint8_t a_out[sizeof a_out], points_x[sizeof points_x];
} result;

static result call(void) {
    result made;
    memset(&made, UNWRITTEN, sizeof made);
    memcpy(made.points_x, points_x, sizeof points_x);
    made.status = CHAIN(made.a_out, made.points_x, a, kernel_x);
    fprintf(stderr, "cores %d\n", CORES_USED());
    if (made.status) {
        for (size_t i = 0; i < sizeof a_out; i++)
            if (made.a_out[i] != UNWRITTEN) abort();
        if (memcmp(made.points_x, points_x, sizeof points_x)) abort();
    }
    return made;
}

static void require_same(const result *first, const result *second) {
    if (first->status != second->status || memcmp(first->a_out, second->a_out, sizeof a_out) ||
        memcmp(first->points_x, second->points_x, sizeof points_x))
        abort();
}

static void write_out(const result *made) {
    memcpy(a_out, made->a_out, sizeof a_out);
    memcpy(points_x, made->points_x, sizeof points_x);
    write_result(made->status);
}
