/* Picks a backend, and runs its entries. */
#define RT_BACKENDS_END (rt_backends + sizeof rt_backends / sizeof *rt_backends)

static const rt_backend *_Atomic rt_chosen;

RT_FUNCTION const rt_backend *rt_current_backend(void) {
  const rt_backend *backend = atomic_load_explicit(&rt_chosen, memory_order_relaxed);
  if (backend) return backend;
  /* Only the last backend is worth running without a special instruction set: any other is emulated. */
  for (backend = rt_backends; backend + 1 < RT_BACKENDS_END; backend++)
    if (backend->needs && rt_cpu_has(backend->needs)) break;
  return backend;
}

RT_FUNCTION int rt_use_backend(const char *name) {
  for (const rt_backend *backend = rt_backends; name && backend < RT_BACKENDS_END; backend++) {
    if (strcmp(name, backend->name) || !rt_cpu_has(backend->needs)) continue;
    atomic_store_explicit(&rt_chosen, backend, memory_order_relaxed);
    return 1;
  }
  return 0;
}

RT_FUNCTION void rt_run_code(const rt_code *code, int entry, void *work, const rt_buffers *buffers, size_t first,
                             int count, int *status) {
  rt_call *call = rt_aligned(work);
  *call = (rt_call){.buffers = buffers, .first = first, .count = count};
  code->entries[entry](call);
  for (int lane = 0; lane < count; lane++) status[lane] = rt_reveal(call, lane);
  rt_wipe(call, code->bytes);
}

/* The forked code does more work in all, so it pays only with threads. */
RT_INLINE const rt_code *rt_code_for_one(const rt_backend *backend) {
  return backend->forked.instances && rt_threads_are_free() ? &backend->forked : &backend->single;
}

RT_INLINE const rt_code *rt_nth_code(const rt_backend *backend, int n) {
  return n == 0 ? &backend->single : n == 1 ? &backend->batch : &backend->forked;
}

/* One instance, on RT_WORK_BYTES of work space. Returns its status. */
RT_FUNCTION int rt_run(int entry, void *work, const rt_buffers *buffers) {
  int status;
  RT_START_CALL();
  rt_run_code(rt_code_for_one(rt_current_backend()), entry, work, buffers, 0, 1, &status);
  rt_wipe_traces();
  return status;
}

RT_FUNCTION int rt_selftest(void *work) {
  uint8_t results[sizeof rt_rehearsal_results];
  const rt_buffers buffers = {.results = RT_BUFFER(results, 0), .seeds = RT_BUFFER(rt_rehearsal_seeds, 0)};
  for (const rt_backend *backend = rt_backends; backend < RT_BACKENDS_END; backend++) {
    for (int n = 0; n < 3 && rt_cpu_has(backend->needs); n++) {
      const rt_code *code = rt_nth_code(backend, n);
      int status = 0;
      if (!code->instances) continue;
      memset(results, 0, sizeof results);
      rt_run_code(code, RT_ENTRY_rehearse, work, &buffers, 0, 1, &status);
      if (status || memcmp(results, rt_rehearsal_results, sizeof results)) return RT_ERROR_SELFTEST;
    }
  }
  return 0;
}
