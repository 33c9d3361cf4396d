/* The self-test's step on the caller's elements, with the current backend's code for one call or for a batch. */
static int isogc_rehearse(uint8_t *isogc_results, const uint8_t *isogc_seeds, const uint8_t *isogc_batched) {
  static unsigned char isogc_work[RT_BATCH_WORK_BYTES];
  const rt_buffers isogc_buffers = {.results = RT_BUFFER(isogc_results, 0), .seeds = RT_BUFFER(isogc_seeds, 0)};
  const rt_backend *isogc_backend = rt_current_backend();
  int isogc_status;
  rt_run_code(*isogc_batched ? &isogc_backend->batch : &isogc_backend->single, RT_ENTRY_rehearse, isogc_work,
              &isogc_buffers, 0, 1, &isogc_status);
  return isogc_status;
}
