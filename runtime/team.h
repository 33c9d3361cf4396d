/* Runs a function on each of several cores, which wait for each other's signals.
 * Whenever such a team cannot be had, or does not keep up, the caller runs the one-core code instead. */
#if RT_TEAMS
#include <sched.h>

#ifndef ISOGC_PATIENCE
#define ISOGC_PATIENCE 0.004 /* seconds that a leader waits for each core, beyond what the work explains */
#endif
#define RT_NO_TEAM 1          /* what a core returns when the team is abandoned */

/* Two cache lines, since CPUs fetch them in pairs. */
typedef struct { _Alignas(128) atomic_int level; } rt_flag;

typedef struct {
  rt_flag flags[RT_CORES], abandoned;
  int cores, spins;
  _Alignas(128) double started;
  double waited; /* by the leader */
} rt_team;

typedef int rt_core_function(rt_team *team, void *work);

static atomic_int rt_team_rest;   /* calls left before the next try */
static atomic_int rt_team_stalls; /* each recent one doubles the rest, from 64 calls up to 4096 */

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

typedef struct { rt_team team; rt_core_function *const *run; void *work; int outcome; rt_head head; } rt_teamwork;

static void rt_follow(void *work, void *context, int core, RT_UNUSED int cores) {
  rt_teamwork *job = context;
  job->run[core](&job->team, work);
}

static void rt_team_thread(void *context, int core, int cores) {
  rt_teamwork *job = context;
  if (cores != job->team.cores) return;
  if (core) rt_help(&job->head, rt_follow, job, core, cores);
  else job->outcome = job->run[0](&job->team, job->work);
}

/* Returns whether the team did the work. */
RT_FUNCTION int rt_run_team(void *work, size_t head_bytes, int cores, rt_core_function *const *run) {
  if (!rt_may_use_threads()) return 0;
  if (atomic_load(&rt_team_rest) > 0) return atomic_fetch_sub(&rt_team_rest, 1), 0;
  rt_teamwork job = {.team = {.cores = cores, .spins = cores <= rt_processors(0) ? 2048 : 8, .started = omp_get_wtime()},
                     .run = run, .work = work, .outcome = RT_NO_TEAM};
  memcpy(job.head.bytes, work, job.head.size = head_bytes);
  rt_run_threads(cores, rt_team_thread, &job);
  const int stalls = atomic_load(&rt_team_stalls), done = job.outcome != RT_NO_TEAM;
  if (rt_reached(&job.team.abandoned, 1)) {
    atomic_store(&rt_team_rest, 64 << stalls);
    atomic_store(&rt_team_stalls, stalls + (stalls < 6));
  } else if (stalls && done) {
    atomic_store(&rt_team_stalls, stalls - 1);
  }
  if (done) rt_note_cores(0, cores);
  else memcpy(work, job.head.bytes, head_bytes);
  return done;
}

#define RT_TEAM(work, head_bytes, cores, ...) rt_run_team(work, head_bytes, cores, (rt_core_function *const[]){__VA_ARGS__})
#else
#define RT_TEAM(...) 0
#endif
