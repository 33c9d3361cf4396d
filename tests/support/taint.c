/* Calls the chain with kernel_x marked as uninitialised, so that valgrind or MemorySanitizer reports
 * any branch or address that depends on it. Prints on standard error how many elements were declassified.
 *
 * A second argument plants a branch on the outputs before they are declassified. The checker sees
 * that only if it followed the secret through the whole chain. */
#include "chain_io.h"
#include "secrets.h"

static int plant_leak;
static size_t declassified;

__attribute__((noinline)) static void planted_branch(const uint8_t *data) {
    if (data[0] & 1) fputs("odd\n", stderr);
}

void declassify(void *data, size_t size) {
    if (size > sizeof(uint64_t)) { /* an element, not a status */
        if (plant_leak) planted_branch(data);
        declassified++;
    }
    MARK_PUBLIC(data, size);
}

int main(int argc, char **argv) {
    read_call(argv[1]);
    plant_leak = argc > 2;
    MARK_SECRET(kernel_x, sizeof kernel_x);
    write_result(CHAIN(a_out, points_x, a, kernel_x));
    require_team();
    fprintf(stderr, "declassified %zu\n", declassified);
    return 0;
}
