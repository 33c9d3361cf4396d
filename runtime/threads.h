/* Work on several cores, with OpenMP. Whenever threads cannot be had, the caller does it all:
 * that choice depends on the machine, never on a secret. */
#if defined(_OPENMP) && !defined(ISOGC_COUNT)
#define RT_TEAMS 1
#include <omp.h>
#include <pthread.h>

typedef void rt_thread_body(void *context, int thread, int threads);

static atomic_int rt_busy_threads; /* in all running calls */
static atomic_int rt_forked;
static _Thread_local int rt_cores_used = 1;

/* A forked child has none of its parent's threads, but libgomp would wait for them. */
static void rt_note_fork(void) { atomic_store(&rt_forked, 1); }

__attribute__((__constructor__)) static void rt_watch_forks(void) {
  if (pthread_atfork(NULL, NULL, rt_note_fork)) rt_note_fork();
}

/* The counter's accesses repeat what OpenMP's fork and join promise, in a form that ThreadSanitizer sees. */
RT_FUNCTION void rt_join(rt_thread_body *body, void *context) {
  (void)atomic_load(&rt_busy_threads);
  body(context, omp_get_thread_num(), omp_get_num_threads());
  atomic_fetch_add(&rt_busy_threads, 0);
}

/* Nothing but the call is here: this region's hidden reads come before any access that a sanitizer sees. */
__attribute__((__no_sanitize__("thread"))) RT_FUNCTION void rt_region(int threads, rt_thread_body *body, void *context) {
#pragma omp parallel num_threads(threads) firstprivate(body, context)
  rt_join(body, context);
}

RT_INLINE int rt_may_use_threads(void) {
  return !atomic_load(&rt_forked) && !omp_in_parallel() && omp_get_max_threads() > 1;
}

/* Asking OpenMP may be a system call. A fork has too little work to pay for one each time. */
RT_INLINE int rt_processors(int afresh) {
  static _Thread_local int known;
  return afresh || !known ? known = omp_get_num_procs() : known;
}

/* One call may outnumber the processors, since the spec asks for it; further ones may not. */
RT_INLINE int rt_has_room(int others, int threads) {
  const int processors = rt_processors(0);
  return threads > 1 && processors > 1 && (!others || others + threads <= processors);
}

RT_INLINE int rt_threads_are_free(void) { return rt_may_use_threads() && rt_has_room(atomic_load(&rt_busy_threads), 2); }

/* Runs the body on at most so many threads, this one as thread 0. Returns 0 if it did not run it at all. */
RT_FUNCTION int rt_run_threads(int threads, rt_thread_body *body, void *context) {
  const int runs = rt_has_room(atomic_fetch_add(&rt_busy_threads, threads), threads);
  if (runs) rt_region(threads, body, context);
  atomic_fetch_sub(&rt_busy_threads, threads);
  return runs;
}

/* Like rt_run_threads, for work that any number of threads can share. */
RT_FUNCTION int rt_share_work(int most, rt_thread_body *body, void *context) {
  if (!rt_may_use_threads()) return 0;
  const int processors = rt_processors(0), allowed = omp_get_max_threads();
  most = most < processors ? most : processors;
  return rt_run_threads(most < allowed ? most : allowed, body, context);
}

RT_INLINE void rt_note_cores(int thread, int threads) {
  if (!thread && threads > rt_cores_used) rt_cores_used = threads;
}

/* The start of a core's work space, which holds its call and its integers, as other cores take it over. */
typedef struct { size_t size; unsigned char bytes[RT_HEAD_BYTES]; } rt_head;

/* A helper keeps its cells on its own stack, so that the caller's does not grow with the cores. */
RT_FUNCTION void rt_help(const rt_head *head, void (*run)(void *, void *, int, int), void *context, int thread, int threads) {
  unsigned char cells[RT_CELL_BYTES];
  run(memcpy(rt_aligned(cells), head->bytes, head->size), context, thread, threads);
  rt_wipe(cells, sizeof cells);
  rt_wipe_traces();
}

typedef struct { void *work; int tasks; rt_task *run; const int *arguments; rt_head head; } rt_forking;

static void rt_run_tasks(void *work, void *context, int thread, int threads) {
  const rt_forking *fork = context;
  for (int task = thread; task < fork->tasks; task += threads) fork->run(work, task, fork->arguments);
}

static void rt_fork_thread(void *context, int thread, int threads) {
  rt_forking *fork = context;
  rt_note_cores(thread, threads);
  if (thread) rt_help(&fork->head, rt_run_tasks, fork, thread, threads);
  else rt_run_tasks(fork->work, fork, thread, threads);
}

RT_FUNCTION int rt_try_fork(void *work, size_t head_bytes, int tasks, rt_task *run, const int *arguments) {
  rt_forking fork;
  fork.work = work, fork.tasks = tasks, fork.run = run, fork.arguments = arguments;
  memcpy(fork.head.bytes, work, fork.head.size = head_bytes);
  return rt_share_work(tasks < RT_CORES ? tasks : RT_CORES, rt_fork_thread, &fork);
}
#define RT_START_CALL() (rt_cores_used = 1, rt_may_use_threads() ? (void)rt_processors(1) : (void)0)
#endif
