/* Steps in Fp2. Each part is a signed integer with bits to spare, so additions reduce nothing. */

BE_FUNCTION void be_add(rt_element *r, const rt_element *a, const rt_element *b) {
  RT_UNROLL for (int k = 0; k < 2; k++) rt_add(&r->part[k], &a->part[k], &b->part[k]);
}

BE_FUNCTION void be_subtract(rt_element *r, const rt_element *a, const rt_element *b) {
  RT_UNROLL for (int k = 0; k < 2; k++) rt_subtract(&r->part[k], &a->part[k], &b->part[k]);
}

/* r = a, plus the bias if a is negative. The bias is a multiple of p at least as large as a. */
RT_INLINE void be_make_positive(rt_int *r, const rt_int *a, const rt_word *bias) {
  rt_int lift;
  rt_and(&lift, bias, rt_sign_mask(a));
  rt_add(r, a, &lift);
}

/* r = a^2 / R. r may be a. */
RT_INLINE void be_sqr_on(int inlined, rt_element *r, const rt_element *a, const rt_word *bias) {
  rt_int x[2], sum, difference;
  rt_long re, im;
  RT_UNROLL for (int k = 0; k < 2; k++) be_make_positive(&x[k], &a->part[k], bias);
  rt_add(&sum, &x[0], &x[1]);
  rt_subtract(&difference, &x[0], &x[1]);
  be_make_positive(&difference, &difference, bias);
  rt_add(&x[0], &x[0], &x[0]);
  rt_words_product(inlined, im.word, x[0].word, x[1].word);
  rt_words_product(inlined, re.word, sum.word, difference.word);
  rt_words_reduce(inlined, r->part[1].word, im.word);
  rt_words_reduce(inlined, r->part[0].word, re.word);
}

/* (t[0], t[2]) = a * b, by Karatsuba's three products. */
RT_INLINE void be_words_product(int inlined, rt_long *t, const rt_element *a, const rt_element *b, const rt_word *a_bias, const rt_word *b_bias) {
  rt_int x[3], y[3];
  RT_UNROLL for (int k = 0; k < 3; k++) {
    if (k < 2) be_make_positive(&x[k], &a->part[k], a_bias), be_make_positive(&y[k], &b->part[k], b_bias);
    else rt_add(&x[2], &x[0], &x[1]), rt_add(&y[2], &y[0], &y[1]);
  }
  RT_UNROLL for (int k = 0; k < 3; k++) rt_words_product(inlined, t[k].word, x[k].word, y[k].word);
  RT_SUBTRACT(t[2].word, t[2].word, t[0].word, 2 * RT_WORDS);
  RT_SUBTRACT(t[0].word, t[0].word, t[1].word, 2 * RT_WORDS);
  RT_SUBTRACT(t[2].word, t[2].word, t[1].word, 2 * RT_WORDS);
}

/* r = a * b / R. r may be a or b. */
RT_INLINE void be_mul_on(int inlined, rt_element *r, const rt_element *a, const rt_element *b, const rt_word *a_bias, const rt_word *b_bias) {
  rt_long t[3];
  be_words_product(inlined, t, a, b, a_bias, b_bias);
  rt_words_reduce(inlined, r->part[0].word, t[0].word);
  rt_words_reduce(inlined, r->part[1].word, t[2].word);
}

BE_FUNCTION void be_sqr(rt_element *r, const rt_element *a, const rt_word *bias) {
  if (RT_INLINES_WORDS) be_sqr_on(1, r, a, bias);
  else be_sqr_on(0, r, a, bias);
}

BE_FUNCTION void be_mul(rt_element *r, const rt_element *a, const rt_element *b, const rt_word *a_bias, const rt_word *b_bias) {
  if (RT_INLINES_WORDS) be_mul_on(1, r, a, b, a_bias, b_bias);
  else be_mul_on(0, r, a, b, a_bias, b_bias);
}

/* Needs each part of a * b to be within p R. */
BE_FUNCTION void be_add_product(be_slot_sum *total, const rt_element *a, const rt_element *b, const rt_word *a_bias, const rt_word *b_bias) {
  rt_long t[3];
  be_words_product(0, t, a, b, a_bias, b_bias);
  RT_ROLL for (int k = 0; k < 2; k++) {
    rt_word *sum = total->part[k], *high = sum + RT_WORDS;
    rt_int step;
    RT_ADD(sum, sum, t[2 * k].word, 2 * RT_WORDS);
    /* p is odd, so this is -p for a high half that is not negative, and else p. */
    const rt_word positive = ~rt_mask(high[RT_WORDS - 1] >> 63);
    RT_UNROLL for (int i = 0; i < RT_WORDS; i++) step.word[i] = rt_hidden((rt_p[i] ^ positive) | !i);
    RT_ADD(high, high, step.word, RT_WORDS);
  }
}

BE_FUNCTION void be_finish_sum(be_row *r, be_sum *sum) {
  RT_ROLL for (int k = 0; k < 4; k++) rt_unsigned_reduce(r->slot[k / 2].part[k % 2].word, sum->slot[k / 2].part[k % 2]);
}
