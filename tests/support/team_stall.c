/* Makes a leader lose patience, whatever the machine's speed, by standing in for two of
 * OpenMP's functions. The followers start only after the clock has leapt, during the leader's first wait.
 * The second argument is the number of calls, and the third is how many of the first are stalled. */
#define _POSIX_C_SOURCE 200809L
#include <omp.h>
#include <stdatomic.h>
#include <time.h>

#include "team_calls.h"

enum { READINGS_BEFORE_LEAP = 10 };

/* Relaxed, so as to hide no race from a sanitizer. Unless it is reset, the clock never leaps again. */
static atomic_int readings;

double omp_get_wtime(void) {
    return atomic_fetch_add_explicit(&readings, 1, memory_order_relaxed) < READINGS_BEFORE_LEAP ? 0 : 1e15;
}

int omp_get_thread_num(void) {
    const int number = omp_get_ancestor_thread_num(omp_get_level());
    while (number && atomic_load_explicit(&readings, memory_order_relaxed) <= READINGS_BEFORE_LEAP)
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    return number;
}

int main(int argc, char **argv) {
    if (argc != 4) abort();
    read_call(argv[1]);
    const result first = call();
    for (int i = 1; i < atoi(argv[2]); i++) {
        if (i < atoi(argv[3])) atomic_store_explicit(&readings, 0, memory_order_relaxed);
        const result next = call();
        require_same(&first, &next);
    }
    write_out(&first);
    return 0;
}
