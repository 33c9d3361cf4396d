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

RT_INLINE void *rt_aligned(void *work) { return (char *)work + (-(uintptr_t)work & 63); }
