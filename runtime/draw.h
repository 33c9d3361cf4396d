/* The secret random numbers of a program: SHAKE256 of a seed, so that drawing cannot fail halfway. */
#define RT_SEED_BYTES 32
typedef rt_shake rt_stream;

/* Groups of a batch may share a seed, so the group's first instance goes in too. */
RT_FUNCTION void rt_seed(rt_stream *stream, const uint8_t *seed, size_t first) {
  memset(stream, 0, sizeof *stream);
  rt_shake_absorb(stream, seed, RT_SEED_BYTES);
  rt_shake_absorb(stream, (const uint8_t *)&first, sizeof first);
  rt_shake_finish(stream);
}

RT_FUNCTION int64_t rt_draw_number(rt_stream *stream) {
  uint64_t word;
  rt_shake_squeeze(stream, (uint8_t *)&word, sizeof word);
  return (int64_t)(word >> (64 - RT_DRAWN_BITS));
}

/* Within 2^-128 of uniform. Each reduction divides by R, which keeps it so. */
RT_FUNCTION void rt_draw_element(rt_stream *stream, rt_element *x) {
  for (rt_int *part = x->part; part < x->part + RT_PARTS; part++) {
    *part = rt_zero;
    for (int drawn = 0; drawn < (RT_WORDS > 2 ? 1 : 3); drawn++) {
      rt_long t = {{0}};
      rt_shake_squeeze(stream, (uint8_t *)t.word, sizeof(rt_word) * (RT_WORDS > 2 ? RT_WORDS + 2 : RT_WORDS));
      if (RT_WORDS <= 2) memcpy(t.word + RT_WORDS, part, sizeof *part);
      rt_reduce(part, &t);
      rt_make_plain(part);
    }
  }
}
