/* Steps in Fp2. No part of an operand is negative or above its bias, a multiple of p.
 * BE_TIGHT says that 3 p > R, so that the sums inside a step must be modular too. */

/* r = a^2 / R. r may be a. */
RT_INLINE void be_sqr_on(int inlined, rt_element *r, const rt_element *a, const rt_word *bias) {
  const rt_word *a0 = a->part[0].word, *a1 = a->part[1].word;
  rt_word sum[RT_DIGITS], difference[RT_DIGITS], twice[RT_DIGITS];
  be_words_add(BE_TIGHT, twice, a0, a0);
  be_words_add(BE_TIGHT, sum, a0, a1);
  be_words_subtract(difference, a0, a1, bias);
#if BE_INTERLEAVES
  be_words_dot(inlined, &r->part[1], 0, a1, twice, NULL, NULL);
  be_words_dot(inlined, &r->part[0], 0, sum, difference, NULL, NULL);
#else
  rt_word re[2 * RT_DIGITS], im[2 * RT_DIGITS];
  rt_words_product(inlined, im, twice, a1);
  rt_words_product(inlined, re, sum, difference);
  be_words_reduce(inlined, &r->part[1], im);
  be_words_reduce(inlined, &r->part[0], re);
#endif
}

/* (re, im) = a * b, by Karatsuba's three products. With bias - b1 for -b1, neither is negative. */
RT_INLINE void be_words_product(int inlined, rt_word *re, rt_word *im, const rt_element *a, const rt_element *b, const rt_word *bias) {
  const rt_word *a0 = a->part[0].word, *a1 = a->part[1].word, *b0 = b->part[0].word, *b1 = b->part[1].word;
  rt_word x[RT_DIGITS], y[RT_DIGITS], negated[RT_DIGITS], reals[2 * RT_DIGITS];
  rt_carry borrow = 0;
  RT_SUBTRACT(negated, bias, b1, RT_DIGITS);
  be_words_add(BE_TIGHT, x, a0, a1);
  be_words_add(BE_TIGHT, y, b0, b1);
  rt_words_product(inlined, reals, a0, b0);
  rt_words_product(inlined, re, a1, negated);
  rt_words_product(inlined, im, x, y);
  be_words_add_long(BE_TIGHT, im, im, re);
  be_words_add_long(BE_TIGHT, re, re, reals);
  RT_SUBTRACT_WITH(borrow, im, im, reals, 2 * RT_DIGITS);
  if (BE_TIGHT) be_words_lift(im + RT_DIGITS, im + RT_DIGITS, borrow);
}

/* r = a * b / R. r may be a or b. */
RT_INLINE void be_mul_on(int inlined, rt_element *r, const rt_element *a, const rt_element *b, const rt_word *bias) {
#if BE_FOUR_PRODUCTS /* the fourth costs less than Karatsuba's sums */
  const rt_word *a0 = a->part[0].word, *a1 = a->part[1].word, *b0 = b->part[0].word, *b1 = b->part[1].word;
  rt_word negated[RT_DIGITS];
  rt_int real;
  RT_SUBTRACT(negated, bias, b1, RT_DIGITS);
  be_words_dot(inlined, &real, 1, a0, b0, a1, negated);
  be_words_dot(inlined, &r->part[1], 1, a0, b1, a1, b0);
  RT_UNROLL for (int i = 0; i < RT_WORDS; i++) r->part[0].word[i] = rt_hidden(real.word[i]);
#else
  rt_word re[2 * RT_DIGITS], im[2 * RT_DIGITS];
  be_words_product(inlined, re, im, a, b, bias);
  be_words_reduce(inlined, &r->part[0], re);
  be_words_reduce(inlined, &r->part[1], im);
#endif
}

BE_FUNCTION void be_sqr(rt_element *r, const rt_element *a, const rt_word *bias) {
  if (RT_INLINES_WORDS) be_sqr_on(1, r, a, bias);
  else be_sqr_on(0, r, a, bias);
}

BE_FUNCTION void be_mul(rt_element *r, const rt_element *a, const rt_element *b, RT_UNUSED const rt_word *a_bias, const rt_word *b_bias) {
  if (RT_INLINES_WORDS) be_mul_on(1, r, a, b, b_bias);
  else be_mul_on(0, r, a, b, b_bias);
}

/* Needs each part of a * b to be below p R. */
BE_FUNCTION void be_add_product(be_slot_sum *total, const rt_element *a, const rt_element *b, RT_UNUSED const rt_word *a_bias, const rt_word *b_bias) {
  rt_word t[2][2 * RT_DIGITS];
  be_words_product(0, t[0], t[1], a, b, b_bias);
  RT_ROLL for (int k = 0; k < 2; k++) be_words_add_long(1, total->part[k], total->part[k], t[k]);
}
