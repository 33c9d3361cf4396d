/* dCTIDH's functions. Its private key has RT_SLOTS indices of primes, ascending, with exactly a batch's bound from
 * each batch; then a direction for each: 0 for a dummy, 1 for the exponent 1, and 2 for -1. */

/* A stored direction is not always the sign that dCTIDH applies. It keeps a stack of pairs of points, and for the
 * direction 2 swaps the top pair; then it pushes rt_descents[slot] copies, pops one, and swaps the top pair again.
 * So a swap can outlive its slot. This turns stored directions into applied ones, or if `storing` the other way. */
RT_FUNCTION void rt_follow_swaps(uint8_t *directions, int storing) {
  uint8_t swapped[RT_SLOTS + 1] = {0};
  for (int slot = 0, top = 1; slot < RT_SLOTS; slot++) {
    const int given = directions[slot], real = rt_below(0, given) & rt_below(given, 3);
    directions[slot] ^= (uint8_t)(3 & -(real & swapped[top]));
    const uint8_t swaps = (uint8_t)rt_same(storing ? directions[slot] : given, 2);
    swapped[top] ^= swaps;
    for (int copies = rt_descents[slot]; copies; copies--, top++) swapped[top + 1] = swapped[top];
    swapped[--top] ^= swaps;
  }
  rt_forget(swapped, sizeof swapped);
}

/* Dummies take the first primes whose exponent is 0. */
RT_FUNCTION void rt_write_slots(uint8_t *sk, const int8_t *exponents) {
  memset(sk, 0, 2 * RT_SLOTS);
  for (int batch = 0, first = 0; batch < (int)sizeof rt_batch_sizes; first += rt_batch_sizes[batch], sk += rt_batch_bounds[batch++]) {
    int dummies = rt_batch_bounds[batch], filled = 0;
    for (int i = first; i < first + rt_batch_sizes[batch]; i++) dummies -= exponents[i] & 1;
    for (int i = first; i < first + rt_batch_sizes[batch]; i++) {
      const int real = exponents[i] & 1, dummy = ~real & rt_below(0, dummies);
      for (int slot = 0; slot < rt_batch_bounds[batch]; slot++) {
        const int mask = -((real | dummy) & rt_same(slot, filled));
        sk[slot] |= (uint8_t)(mask & i);
        sk[RT_SLOTS + slot] |= (uint8_t)(mask & (real + rt_below(exponents[i], 0)));
      }
      dummies -= dummy;
      filled += real | dummy;
    }
  }
}

/* Reveals only whether the key is well formed. */
RT_FUNCTION bool rt_read_slots(int8_t *exponents, const uint8_t *sk) {
  int good = 1;
  memset(exponents, 0, RT_PRIMES);
  for (int batch = 0, first = 0; batch < (int)sizeof rt_batch_sizes; first += rt_batch_sizes[batch], sk += rt_batch_bounds[batch++]) {
    for (int slot = 0; slot < rt_batch_bounds[batch]; slot++) {
      const int index = sk[slot], direction = sk[RT_SLOTS + slot], before = slot ? sk[slot - 1] : first - 1;
      good &= rt_below(before, index) & rt_below(index, first + rt_batch_sizes[batch]) & rt_below(direction, 3);
      for (int i = first; i < first + rt_batch_sizes[batch]; i++)
        exponents[i] |= (int8_t)(-rt_same(i, index) & ((direction & 1) - (direction >> 1)));
    }
  }
  return rt_revealed(good);
}

int RT_THEIRS(keygen)(uint8_t *pk, uint8_t *sk) {
  int8_t exponents[RT_PRIMES];
  const bool failed = RT_OURS(keygen_from)(rt_peer_source, exponents) || RT_OURS(public_key)(pk, exponents) ||
                      RT_OURS(to_montgomery)(pk, pk);
  if (!failed) {
    rt_reorder(pk + RT_FP_BYTES, pk + RT_FP_BYTES, 8, sizeof(uint64_t));
    rt_write_slots(sk, exponents);
    rt_follow_swaps(sk + RT_SLOTS, 1);
  }
  rt_forget(exponents, sizeof exponents);
  return -failed;
}

int RT_THEIRS(derive)(uint8_t *ss, const uint8_t *pk, const uint8_t *sk) {
  int8_t exponents[RT_PRIMES];
  uint8_t plain[RT_FP_BYTES + 8], slots[2 * RT_SLOTS];
  memcpy(slots, sk, sizeof slots);
  rt_follow_swaps(slots + RT_SLOTS, 0);
  rt_reorder(plain + RT_FP_BYTES, pk + RT_FP_BYTES, 8, sizeof(uint64_t));
  const bool failed = !rt_read_slots(exponents, slots) || RT_OURS(from_montgomery)(plain, pk) ||
                      RT_OURS(action_from)(rt_peer_source, ss, plain, exponents) || RT_OURS(to_montgomery)(ss, ss);
  if (failed) memset(ss, 0, RT_FP_BYTES);
  rt_forget(slots, sizeof slots);
  rt_forget(exponents, sizeof exponents);
  return -failed;
}
