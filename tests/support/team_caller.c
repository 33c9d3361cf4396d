/* Calls the chain in the situation that the second argument names, as often as the third says. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "team_calls.h"

enum { CALLERS = 6 };

static int times;

static result plain(void) {
    const result first = call();
    for (int i = 1; i < times; i++) {
        const result next = call();
        require_same(&first, &next);
    }
    return first;
}

static void move_to(int cpu) {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set)) abort();
}

static result pinned(void) {
    move_to(sched_getcpu());
    return plain();
}

/* The OpenMP library has counted the CPUs and made its threads before they all move to one. */
static result pinned_later(void) {
    const result before = call();
    const int cpu = sched_getcpu();
#pragma omp parallel num_threads(8)
    move_to(cpu);
    const result after = plain();
    require_same(&before, &after);
    return after;
}

static result common(const result *results) {
    for (int i = 1; i < CALLERS; i++) require_same(results, results + i);
    return results[0];
}

static result in_region(void) {
    result results[CALLERS];
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < CALLERS; i++) results[i] = plain();
    return common(results);
}

/* OpenMP does not count a region of one thread as parallel. */
static result in_region_of_one(void) {
    result made;
#pragma omp parallel num_threads(1)
    made = plain();
    return made;
}

static void *call_into(void *made) {
    *(result *)made = plain();
    return NULL;
}

static result threads(void) {
    result results[CALLERS];
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        if (pthread_create(callers + i, NULL, call_into, results + i)) abort();
    for (int i = 0; i < CALLERS; i++)
        if (pthread_join(callers[i], NULL)) abort();
    return common(results);
}

/* The child calls first, and then the parent. */
static result forked(void) {
    int ends[2], status;
    result from_child;
    if (pipe(ends)) abort();
    const pid_t child = fork();
    if (child < 0) abort();
    if (!child) {
        const result made = plain();
        _exit(write(ends[1], &made, sizeof made) != sizeof made);
    }
    if (waitpid(child, &status, 0) != child || status) abort();
    if (read(ends[0], &from_child, sizeof from_child) != sizeof from_child) abort();
    const result own = plain();
    require_same(&own, &from_child);
    return own;
}

static result forked_after_team(void) {
    plain();
    return forked();
}

static result forked_after_region(void) {
    atomic_int members = 0;
#pragma omp parallel num_threads(2)
    atomic_fetch_add(&members, 1);
    if (members != 2) abort();
    return forked();
}

#define SITUATION(name) {#name, name}

static const struct {
    const char *name;
    result (*run)(void);
} situations[] = {
    SITUATION(plain),   SITUATION(pinned), SITUATION(pinned_later), SITUATION(in_region), SITUATION(in_region_of_one),
    SITUATION(threads), SITUATION(forked_after_team), SITUATION(forked_after_region),
};

int main(int argc, char **argv) {
    if (argc != 4) abort();
    read_call(argv[1]);
    times = atoi(argv[3]);
    for (size_t i = 0; i < sizeof situations / sizeof *situations; i++) {
        if (strcmp(argv[2], situations[i].name)) continue;
        const result made = situations[i].run();
        write_out(&made);
        return 0;
    }
    abort();
}
