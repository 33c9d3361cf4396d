/* Runs an entry for many instances: in groups that fill the lanes, and those on all cores. */

typedef struct {
  const rt_backend *backend;
  int entry;
  void *work;
  const rt_buffers *buffers;
  int *status;
  size_t n, grouped; /* instances in all, and those that run in groups */
  size_t groups, jobs;
  atomic_size_t next_job;
} rt_batch;

RT_WIPE_FUNCTION(rt_wipe_batch_traces, RT_BATCH_FRAME_BYTES)

RT_FUNCTION void rt_run_jobs(rt_batch *batch, void *work) {
  const rt_backend *backend = batch->backend;
  const size_t lanes = (size_t)backend->batch.instances;
  for (size_t job; (job = atomic_fetch_add(&batch->next_job, 1)) < batch->jobs;) {
    const int lone = job >= batch->groups;
    const size_t first = lone ? batch->grouped + job - batch->groups : job * lanes;
    const size_t count = lone ? 1 : batch->grouped - first < lanes ? batch->grouped - first : lanes;
    rt_run_code(lone ? rt_code_for_one(backend) : &backend->batch, batch->entry, work, batch->buffers, first, (int)count,
                batch->status + first);
  }
  if (batch->groups) rt_wipe_batch_traces();
  else rt_wipe_traces();
}

RT_FUNCTION void rt_help_batch(rt_batch *batch) {
  unsigned char work[RT_BATCH_WORK_BYTES];
  rt_run_jobs(batch, work);
}

RT_FUNCTION void rt_batch_thread(void *context, int thread, RT_UNUSED int threads) {
  rt_batch *batch = context;
  rt_note_cores(thread, threads);
  if (thread) rt_help_batch(batch);
  else rt_run_jobs(batch, batch->work);
}

/* `work` has RT_BATCH_WORK_BYTES. Returns the first status that is an error, or 0. */
RT_FUNCTION int rt_run_batch(int entry, void *work, const rt_buffers *buffers, int *status, size_t n) {
  const rt_backend *backend = rt_current_backend();
  rt_batch batch = {.backend = backend, .entry = entry, .work = work, .buffers = buffers, .status = status, .n = n};
  if (backend->batch.entries[entry]) {
    const size_t lanes = (size_t)backend->batch.instances, rest = n % lanes;
    batch.grouped = rest < (size_t)backend->fewest ? n - rest : n;
    batch.groups = batch.grouped / lanes + (batch.grouped % lanes > 0);
  }
  batch.jobs = batch.groups + n - batch.grouped;
  RT_START_CALL();
  if (!rt_share_work(batch.jobs < RT_CORES ? (int)batch.jobs : RT_CORES, rt_batch_thread, &batch)) rt_run_jobs(&batch, work);
  for (size_t i = 0; i < n; i++)
    if (status[i]) return status[i];
  return 0;
}
