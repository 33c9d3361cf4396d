/* Montgomery's product for up to 8 words. A quotient digit follows each row, so that the whole sum stays in registers. */

/* w = (w + a[i] * b + c[i] * d) / 2^64 mod p. */
RT_INLINE void be_dot_row(rt_word *w, int i, int pair, const rt_word *a, const rt_word *b, const rt_word *c, const rt_word *d, int adx) {
  const int n = RT_DIGITS, z = RT_ZERO_WORDS;
  rt_word lowest = w[0];
  RT_IN_WINDOW(j, n) w[j] = j + 1 < n ? w[(j + 1) % 8] : 0;
  lowest = adx && !i ? rt_slide(w, 1, a[i], b, n, 0, adx) : rt_add_in_place(w, a[i], b, n, lowest, adx);
  if (pair) lowest = rt_add_in_place(w, c[i], d, n, lowest, adx);
#if RT_ZERO_WORDS
  w[z - 1] = rt_add_in_place(w + z, lowest, rt_base + z, n - z, w[z - 1], adx);
#else
  rt_add_in_place(w, lowest * RT_NEGATED_INVERSE, rt_p, n - z, lowest, adx);
#endif
}

RT_INLINE void be_dot_rows(rt_int *r, int pair, const rt_word *a, const rt_word *b, const rt_word *c, const rt_word *d, int adx) {
  rt_word w[8] = {0};
  if (adx) {
    RT_IN_WINDOW(i, RT_DIGITS) be_dot_row(w, i, pair, a, b, c, d, 1);
  } else {
    RT_ROLL for (int i = 0; i < RT_DIGITS; i++) be_dot_row(w, i, pair, a, b, c, d, 0);
  }
  if (BE_BELOW_P) be_words_trim(be_words_of(r), w, 0);
  else RT_IN_WINDOW(i, RT_DIGITS) r->word[i] = rt_hidden(w[i]);
}

BE_FUNCTION void be_portable_dot(rt_int *r, int pair, const rt_word *a, const rt_word *b, const rt_word *c, const rt_word *d) {
  be_dot_rows(r, RT_PARTS == 2 && pair, a, b, c, d, 0);
}

/* r = (a * b + c * d) / R, or a * b / R without a `pair`. Needs b + d + p <= R. r may be a factor. */
RT_INLINE void be_words_dot(int inlined, rt_int *r, int pair, const rt_word *a, const rt_word *b, const rt_word *c, const rt_word *d) {
  if (inlined) be_dot_rows(r, pair, a, b, c, d, 1);
  else be_portable_dot(r, pair, a, b, c, d);
}
