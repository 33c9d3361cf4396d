/* Runs a fork's tasks. Without threads.h, or without OpenMP, the caller runs them all. */
#ifndef RT_TEAMS
#define RT_TEAMS 0
#define rt_cores_used 1
#define rt_threads_are_free() 0
#define rt_share_work(...) 0
#define rt_try_fork(...) 0
#define rt_note_cores(thread, threads) ((void)0)
#define RT_START_CALL() ((void)0)
#endif

RT_FUNCTION void rt_fork(void *work, RT_UNUSED size_t head_bytes, int tasks, rt_task *run, const int *arguments) {
  if (rt_try_fork(work, head_bytes, tasks, run, arguments)) return;
  for (int task = 0; task < tasks; task++) run(work, task, arguments);
}
