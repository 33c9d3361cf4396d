/* Steps in Fp. */

/* r = a * b / R, or a^2 / R if `square`. r may be a or b. */
RT_INLINE void be_words_step(int inlined, RT_UNUSED int square, rt_element *r, const rt_word *a, const rt_word *b) {
#if BE_INTERLEAVES /* which beats a dedicated square too */
  be_words_dot(inlined, r->part, 0, a, b, NULL, NULL);
#else
  rt_word t[2 * RT_DIGITS];
  if (!square) rt_words_product(inlined, t, a, b);
  else if (inlined) rt_square_strips(t, a, 1);
  else rt_unsigned_square(t, a, a);
  be_words_reduce(inlined, r->part, t);
#endif
}

BE_FUNCTION void be_sqr(rt_element *r, const rt_element *a) {
  if (RT_INLINES_WORDS) be_words_step(1, 1, r, a->part[0].word, a->part[0].word);
  else be_words_step(0, 1, r, a->part[0].word, a->part[0].word);
}

BE_FUNCTION void be_mul(rt_element *r, const rt_element *a, const rt_element *b) {
  if (RT_INLINES_WORDS) be_words_step(1, 0, r, a->part[0].word, b->part[0].word);
  else be_words_step(0, 0, r, a->part[0].word, b->part[0].word);
}

BE_FUNCTION void be_add_product(be_slot_sum *total, const rt_element *a, const rt_element *b) {
  rt_word t[2 * RT_DIGITS];
  rt_unsigned_product(t, a->part[0].word, b->part[0].word);
  be_words_add_long(1, total->part[0], total->part[0], t);
}
