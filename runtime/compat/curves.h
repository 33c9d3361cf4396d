/* Validation and the action on public keys in Montgomery form, as the CSIDH reference and highctidh have them. */
typedef int rt_action(RT_OURS(source) *source, uint8_t *a_out, const uint8_t *a, const int8_t *exponents);

RT_FUNCTION bool rt_read_curve(uint8_t *a, const void *key) {
  rt_reorder(a, key, RT_FP_BYTES, sizeof(uint64_t));
  return !RT_OURS(from_montgomery)(a, a);
}

RT_FUNCTION bool rt_peer_validate(const void *key) {
  uint8_t a[RT_FP_BYTES];
  return rt_read_curve(a, key) && !RT_OURS(validate_from)(rt_peer_source, a);
}

/* On a failure the output is a random element, so that a caller who does not check shares no secret with anyone. */
RT_FUNCTION bool rt_peer_act(rt_action *act, void *out, const void *in, const int8_t *exponents) {
  uint8_t a[RT_FP_BYTES];
  const bool done = rt_read_curve(a, in) && !act(rt_peer_source, a, a, exponents) && !RT_OURS(to_montgomery)(a, a);
  if (!done) {
    do {
      randombytes(a, sizeof a);
      a[sizeof a - 1] &= 0xff >> (8 * sizeof a - RT_P_BITS);
    } while (RT_OURS(to_montgomery)(a, a));
  }
  rt_reorder(out, a, sizeof a, sizeof(uint64_t));
  rt_forget(a, sizeof a);
  return done;
}
