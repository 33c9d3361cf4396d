/* What the functions of CSIDH, CTIDH and dCTIDH do around their entries. The entries check keys and curves. */

RT_FUNCTION int rt_keygen(rt_source *source, int8_t *exponents) {
  rt_coins coins = {.source = source};
  int8_t key[RT_PRIMES];
  rt_sample_key(&coins, key);
  const int status = coins.failed ? RT_ERROR_RANDOM : 0;
  if (!status) memcpy(exponents, key, sizeof key);
  rt_wipe(key, sizeof key);
  rt_wipe(&coins, sizeof coins);
  rt_wipe_traces();
  return status;
}

#define RT_ACTION_BUFFERS(out, in, key, seed_bytes)                                            \
  {.a_out = RT_BUFFER(out, RT_FP_BYTES), .RT_PUBLIC_BUFFER = RT_BUFFER(in, RT_PUBLIC_BYTES), \
   .exponents = RT_BUFFER(key, RT_PRIMES), .seed = RT_BUFFER(seed_bytes, 0)}

RT_FUNCTION int rt_act(int entry, rt_source *source, void *work, uint8_t *a_out, const uint8_t *in, const int8_t *exponents) {
  uint8_t seed[RT_SEED_BYTES] = {0};
  const rt_buffers buffers = RT_ACTION_BUFFERS(a_out, in, exponents, seed);
  const int draws = !RT_DETERMINISTIC || entry != RT_ENTRY_action_validated;
  const int status = draws && source(seed, sizeof seed) ? RT_ERROR_RANDOM : rt_run(entry, work, &buffers);
  rt_wipe(seed, sizeof seed);
  return status;
}

RT_FUNCTION void rt_act_apart(rt_source *source, void *work, uint8_t *a_out, const uint8_t *in, const int8_t *exponents,
                              int *status, size_t n) {
  uint8_t seed[RT_SEED_BYTES];
  const rt_buffers buffers = RT_ACTION_BUFFERS(a_out, in, exponents, seed);
  if (!source(seed, sizeof seed)) (void)rt_run_batch(RT_ENTRY_action, work, &buffers, status, n);
  else while (n--) status[n] = RT_ERROR_RANDOM;
  rt_wipe(seed, sizeof seed);
}

/* Instances that would overwrite each other's inputs go through a copy, a group at a time. Short outputs trail
 * their inputs, so the groups then run from the first; long ones run ahead of them, so from the last. */
RT_FUNCTION void rt_act_in_place(rt_source *source, void *work, uint8_t *a_out, const uint8_t *in, const int8_t *exponents,
                                 int *status, size_t n, int backwards) {
  uint8_t results[RT_MOST_INSTANCES][RT_FP_BYTES];
  for (size_t done = 0, count; done < n; done += count) {
    count = n - done < RT_MOST_INSTANCES ? n - done : RT_MOST_INSTANCES;
    const size_t first = backwards ? n - done - count : done;
    rt_act_apart(source, work, (uint8_t *)results, in + first * RT_PUBLIC_BYTES, exponents + first * RT_PRIMES, status + first, count);
    for (size_t i = 0; i < count; i++)
      if (!status[first + i]) memcpy(a_out + (first + i) * RT_FP_BYTES, results[i], RT_FP_BYTES);
  }
  rt_wipe(results, sizeof results);
}

RT_FUNCTION int rt_act_batch(rt_source *source, void *work, uint8_t *a_out, const uint8_t *in, const int8_t *exponents,
                             int *status, size_t n) {
  const size_t shared_stride = a_out == (const uint8_t *)exponents ? RT_PRIMES : a_out == in ? RT_PUBLIC_BYTES : RT_FP_BYTES;
  if (shared_stride != RT_FP_BYTES) rt_act_in_place(source, work, a_out, in, exponents, status, n, shared_stride < RT_FP_BYTES);
  else if (n) rt_act_apart(source, work, a_out, in, exponents, status, n);
  for (size_t i = 0; i < n; i++)
    if (status[i]) return status[i];
  return 0;
}

/* Multiplies an encoded element by factor / R. Reveals only whether it is below p. */
RT_FUNCTION int rt_rescale(uint8_t *out, const uint8_t *in, const rt_word *factor) {
  const rt_int scale = rt_constant(factor);
  rt_element x;
  const int64_t valid = rt_declassified((int64_t)(rt_decode(&x, in) & 1));
  rt_multiply(x.part, x.part, &scale);
  rt_make_plain(x.part);
  if (valid) rt_encode(out, &x);
  rt_wipe(&x, sizeof x);
  rt_wipe_traces();
  return valid ? 0 : RT_ERROR_ENCODING;
}

#if RT_DETERMINISTIC
RT_FUNCTION int rt_public_key(void *work, uint8_t *pk, const int8_t *exponents) {
  uint8_t a[RT_FP_BYTES];
  const rt_buffers buffers = {.public_out = RT_BUFFER(pk, 0), .a = RT_BUFFER(a, 0)};
  const int status = rt_act(RT_ENTRY_action_validated, NULL, work, a, rt_base_key, exponents);
  return status ? status : rt_run(RT_ENTRY_find_seed, work, &buffers);
}
#endif
