/* Calls the chain on a painted stack, and prints on standard error how many bytes it dirtied. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <string.h>

#include "chain_io.h"

enum { STACK_BYTES = 16 << 20, PAINT = 0xa5 };

static int status;
static uintptr_t caller_frame;

static void *call(void *unused) {
    caller_frame = (uintptr_t)__builtin_frame_address(0);
    status = CHAIN(a_out, points_x, a, kernel_x);
    require_team();
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 2) abort();
    read_call(argv[1]);

    uint8_t *stack = aligned_alloc(1 << 16, STACK_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    if (!stack) abort();
    memset(stack, PAINT, STACK_BYTES);
    if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, stack, STACK_BYTES)) abort();
    if (pthread_create(&thread, &attributes, call, NULL) || pthread_join(thread, NULL)) abort();

    const uint8_t *deepest = stack;
    while (*deepest == PAINT) deepest++;
    fprintf(stderr, "%zu\n", (size_t)(caller_frame - (uintptr_t)deepest));
    write_result(status);
    return 0;
}
