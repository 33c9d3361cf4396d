/* Runs one action, and then a batch, on painted stacks. For each it prints on standard error how many bytes
 * the call dirtied, and how many the whole thread did. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <string.h>

#include "action_io.h"

enum { STACK_BYTES = 4 << 20, PAINT = 0xa5 };

static uintptr_t caller_frame;

static void *call(void *batched) {
    caller_frame = (uintptr_t)__builtin_frame_address(0);
    statuses[0] = batched ? OURS(action_batch)(*outputs, *publics, *keys, statuses, n) : OURS(action)(*outputs, *publics, *keys);
    return NULL;
}

int main(int argc, char **argv) {
    uint8_t *stack = aligned_alloc(1 << 16, STACK_BYTES);
    if (argc != 3 || !stack) abort();
    read_cases(argv[1], argv[2]);
    for (int batched = 0; batched <= (n > 1); batched++) {
        pthread_attr_t attributes;
        pthread_t thread;
        const uint8_t *deepest = memset(stack, PAINT, STACK_BYTES);
        if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, stack, STACK_BYTES)) abort();
        if (pthread_create(&thread, &attributes, call, batched ? &n : NULL) || pthread_join(thread, NULL)) abort();
        while (*deepest == PAINT) deepest++;
        fprintf(stderr, "%zu %zu\n", (size_t)(caller_frame - (uintptr_t)deepest), (size_t)(stack + STACK_BYTES - deepest));
        write_results(batched ? n : 1);
    }
    return 0;
}
