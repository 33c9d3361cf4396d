/* A uniform CTIDH or dCTIDH key. For each batch: how many exponents are not 0, which, their sizes, and their signs. */

/* Sets `wanted` of the flags, each subset being as likely. */
RT_FUNCTION void rt_choose(rt_coins *coins, uint8_t *flags, int count, int64_t wanted) {
  for (int i = 0; i < count; i++) wanted -= flags[i] = (uint8_t)rt_less(rt_uniform(coins, count - i), wanted);
}

/* Draws a key's rank among the batch's, sorted by their weight: the number of exponents that are not 0.
 * `last_ranks` has the last rank of each weight, in `width` bytes. */
RT_FUNCTION int64_t rt_sample_weight(rt_coins *coins, const uint8_t *last_ranks, int width, int heaviest) {
  uint8_t rank[RT_RANK_BYTES];
  int64_t weight = 0;
  rt_uniform_bytes(coins, rank, last_ranks + heaviest * width, width);
  for (int lighter = 0; lighter < heaviest; lighter++) weight += rt_bytes_less(last_ranks + lighter * width, rank, width);
  return weight;
}

/* The sizes are the gaps between `weight` cuts in a row of `bound` units. This is the one with so many cuts before it. */
RT_FUNCTION int64_t rt_gap(const uint8_t *cuts, int bound, int64_t before) {
  int64_t size = 0, passed = 0;
  for (int unit = 0; unit < bound; passed += cuts[unit++]) size += rt_equal(passed, before);
  return size;
}

RT_FUNCTION void rt_sample_key(rt_coins *coins, int8_t *exponents) {
  const uint8_t *last_ranks = rt_last_ranks;
  for (size_t batch = 0; batch < sizeof rt_batch_sizes; batch++) {
    const int size = rt_batch_sizes[batch], bound = rt_batch_bounds[batch], width = rt_rank_widths[batch];
    const int heaviest = size < bound ? size : bound;
    const int64_t weight = rt_sample_weight(coins, last_ranks, width, heaviest);
    uint8_t used[RT_PRIMES], cuts[INT8_MAX];
    int64_t before = 0;
    rt_choose(coins, used, size, weight);
    if (!RT_DETERMINISTIC) rt_choose(coins, cuts, bound, weight);
    for (int i = 0; i < size; before += used[i++]) {
      const int64_t magnitude = -used[i] & (RT_DETERMINISTIC ? 1 : rt_gap(cuts, bound, before));
      const int64_t negative = (int64_t)rt_hidden((rt_word)rt_uniform(coins, 2));
      *exponents++ = (int8_t)((magnitude ^ -negative) + negative);
    }
    last_ranks += (heaviest + 1) * width;
  }
}
