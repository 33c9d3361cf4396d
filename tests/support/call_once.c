/* Calls the chain and nothing else, for a sanitizer to watch. */
#include "chain_io.h"

int main(int argc, char **argv) {
    if (argc != 2) abort();
    read_call(argv[1]);
    write_result(CHAIN(a_out, points_x, a, kernel_x));
    return 0;
}
