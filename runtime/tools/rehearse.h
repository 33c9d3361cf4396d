/* The self-test's step on the caller's elements, with the current backend's nth code. */
static int isogc_rehearse(uint8_t *isogc_results, const uint8_t *isogc_seeds, const uint8_t *isogc_code) {
  static unsigned char isogc_work[RT_BATCH_WORK_BYTES];
  const rt_buffers isogc_buffers = {.results = RT_BUFFER(isogc_results, 0), .seeds = RT_BUFFER(isogc_seeds, 0)};
  int isogc_status;
  rt_run_code(rt_nth_code(rt_current_backend(), *isogc_code), RT_ENTRY_rehearse, isogc_work, &isogc_buffers, 0, 1, &isogc_status);
  return isogc_status;
}
