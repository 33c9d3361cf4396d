/* highctidh's key sampler. A seeded callback fixes the key, so the requests and their use are those of highctidh. */

/* The order of its comparisons is fixed. */
RT_FUNCTION void rt_sort(int32_t *values, int count) {
  for (int end = 1; end < count; end++) {
    for (int i = end; i; i--) {
      const int32_t change = (values[i] ^ values[i - 1]) & -rt_below(values[i], values[i - 1]);
      values[i] ^= change;
      values[i - 1] ^= change;
    }
  }
}

/* Shuffles `size` odd values among `bound` even ones by sorting. An exponent's size is the number of even ones
 * just before its odd one. Returns whether the shuffle stands. */
RT_FUNCTION bool rt_read_sizes(int8_t *exponents, int32_t *values, int size, int bound) {
  int tied = 0;
  for (int i = 0; i < size + bound; i++) values[i] = (values[i] & ~1) | (i < size);
  rt_sort(values, size + bound);
  for (int i = 1; i < size; i++) tied |= rt_same(values[i] | 1, values[i - 1] | 1);
  memset(exponents, 0, (size_t)size);
  for (int at = 0, odd = 0; at < size + bound; odd += values[at++] & 1)
    for (int i = 0; i < size; i++) exponents[i] += (int8_t)(rt_same(odd, i) & ~values[at]);
  return !rt_revealed(tied);
}

/* A zero with a minus sign would count twice, so it is rejected, unless every key has that zero. */
RT_FUNCTION bool rt_read_signs(int8_t *exponents, const int32_t *values, int size, int bound) {
  int rejected = 0, zeros = 0;
  for (int i = 0; i < size; i++) {
    const int minus = (int)((uint32_t)values[i / 32] >> i % 32 & 1), zero = rt_same(exponents[i], 0);
    zeros += zero;
    rejected |= zero & minus & rt_below(size - bound, zeros);
    exponents[i] = (int8_t)((exponents[i] ^ -minus) + minus);
  }
  return !rt_revealed(rejected);
}

RT_FUNCTION void rt_sample_batch(int8_t *exponents, int size, int bound, ctidh_fillrandom *fill, uintptr_t context) {
  int32_t values[RT_LONGEST_SHUFFLE] = {0};
  for (;;) {
    fill(values, sizeof *values * (size_t)(size + bound), context);
    if (!rt_read_sizes(exponents, values, size, bound)) continue;
    fill(values, sizeof *values * (size_t)((size + 31) / 32), context);
    if (rt_read_signs(exponents, values, size, bound)) break;
  }
  rt_forget(values, sizeof values);
}
