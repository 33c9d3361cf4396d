/* Runs the per-core functions on OpenMP threads. Whenever a team cannot be had, or does not keep up,
 * the caller runs the one-core code instead: that choice depends on the machine, never on a secret. */
#if defined(_OPENMP) && !defined(ISOGC_COUNT)
#define RT_TEAMS 1
#include <omp.h>
#include <pthread.h>
#include <sched.h>

#ifndef ISOGC_PATIENCE
#define ISOGC_PATIENCE 0.004 /* seconds that a leader waits for each core, beyond what the work explains */
#endif
#define RT_NO_TEAM 1          /* a status: nothing was written */

/* Two cache lines, since CPUs fetch them in pairs. */
typedef struct { _Alignas(128) atomic_int level; } rt_flag;

typedef struct {
  rt_flag flags[RT_CORES], abandoned;
  int cores, spins;
  _Alignas(128) double started;
  double waited; /* by the leader */
} rt_team;

typedef int rt_core_function(rt_team *team, int core, void *call);

static atomic_int rt_team_threads; /* in all running teams */
static atomic_int rt_team_rest;    /* calls left before the next try */
static atomic_int rt_team_stalls;  /* each recent one doubles the rest, from 64 calls up to 4096 */
static atomic_int rt_forked;

/* A forked child has none of its parent's threads, but libgomp would wait for them. */
static void rt_note_fork(void) { atomic_store(&rt_forked, 1); }

__attribute__((__constructor__)) static void rt_watch_forks(void) {
  if (pthread_atfork(NULL, NULL, rt_note_fork)) rt_note_fork();
}

RT_INLINE int rt_reached(rt_flag *flag, int level) {
  return atomic_load_explicit(&flag->level, memory_order_acquire) >= level;
}

RT_INLINE void rt_raise(rt_flag *flag, int level) { atomic_store_explicit(&flag->level, level, memory_order_release); }

/* Spins briefly, then yields. Returns 0 if the team is abandoned, which the leader alone decides. */
RT_FUNCTION int rt_wait_long(rt_team *team, int leads, rt_flag *flag, int level) {
  for (int spin = 0; spin < team->spins; spin++) {
    if (rt_reached(flag, level)) return 1;
#if RT_X86
    _mm_pause();
#endif
  }
  for (double before = omp_get_wtime(); !rt_reached(flag, level);) {
    if (rt_reached(&team->abandoned, 1)) return 0;
    sched_yield();
    if (!leads) continue;
    const double now = omp_get_wtime();
    team->waited += now - before, before = now;
    /* On a single CPU each follower would take about as long as the leader has worked. */
    const double worked = now - team->started - team->waited;
    if (team->waited > team->cores * (ISOGC_PATIENCE + 2 * worked)) rt_raise(&team->abandoned, 1);
  }
  return 1;
}

/* A plain prefetch only shares a line, and writing it would then cross between the cores again. */
RT_FUNCTION void rt_prefetch(const void *data, size_t size, int writing) {
  const int owning = writing && rt_cpu_has(RT_CPU_PREFETCHW);
  for (const char *line = data; line < (const char *)data + size; line += 64) {
    if (!owning) __builtin_prefetch(line);
#if RT_X86
    else __asm__ volatile("prefetchw (%0)" : : "r"(line));
#endif
  }
}

#define RT_PREFETCH(cell, writing) rt_prefetch(&(cell), sizeof(cell), writing)
#define RT_SIGNAL(level) rt_raise(&team->flags[core], level)
#define RT_WAIT(other, level) \
  if (!rt_reached(&team->flags[other], level) && !rt_wait_long(team, !core, &team->flags[other], level)) return RT_NO_TEAM

/* The counter's accesses repeat what OpenMP's fork and join promise, in a form that ThreadSanitizer sees. */
RT_FUNCTION void rt_join_team(rt_team *team, rt_core_function *run, void *call, int *status) {
  const int core = omp_get_thread_num();
  (void)atomic_load(&rt_team_threads);
  if (omp_get_num_threads() == team->cores) {
    const int result = run(team, core, call);
    if (!core) *status = result;
  }
  atomic_fetch_add(&rt_team_threads, 0);
}

/* Nothing but the call is here: this region's hidden reads come before any access that a sanitizer sees. */
__attribute__((__no_sanitize__("thread"))) RT_FUNCTION void rt_fork(rt_team *team, int cores, rt_core_function *run,
                                                                     void *call, int *status) {
#pragma omp parallel num_threads(cores) firstprivate(team, run, call, status)
  rt_join_team(team, run, call, status);
}

/* Returns the leader's status, or RT_NO_TEAM. */
RT_FUNCTION int rt_run_team(int cores, rt_core_function *run, void *call) {
  if (cores < 2 || atomic_load(&rt_forked) || omp_in_parallel() || omp_get_max_threads() < 2) return RT_NO_TEAM;
  if (atomic_load(&rt_team_rest) > 0) return atomic_fetch_sub(&rt_team_rest, 1), RT_NO_TEAM;
  const int processors = omp_get_num_procs();
  rt_team team = {.cores = cores, .spins = cores <= processors ? 2048 : 8, .started = omp_get_wtime()};
  int status = RT_NO_TEAM;
  /* One team may outnumber the processors, since the spec asks for it; further ones may not. */
  const int others = atomic_fetch_add(&rt_team_threads, cores);
  if (processors > 1 && (!others || others + cores <= processors)) rt_fork(&team, cores, run, call, &status);
  atomic_fetch_sub(&rt_team_threads, cores);
  const int stalls = atomic_load(&rt_team_stalls);
  if (rt_reached(&team.abandoned, 1)) {
    atomic_store(&rt_team_rest, 64 << stalls);
    atomic_store(&rt_team_stalls, stalls + (stalls < 6));
  } else if (stalls && status != RT_NO_TEAM) {
    atomic_store(&rt_team_stalls, stalls - 1);
  }
  return status;
}
#else
#define RT_TEAMS 0
#endif
