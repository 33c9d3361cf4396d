/* Additions, and the reduction that ends a step. With BE_BELOW_P every part of an element stays between 0 and p - 1, so that
 * p needs no spare bit. Otherwise parts are signed, with bits to spare, and additions reduce nothing. */

/* r = x, or x - p if that is not negative. `top` is the bit above x. r may be x. */
RT_INLINE void be_words_trim(rt_word *r, const rt_word *x, rt_carry top) {
  rt_word less[RT_DIGITS];
  rt_carry borrow = 0;
  RT_SUBTRACT_WITH(borrow, less, x, rt_p, RT_DIGITS);
  const rt_word keep = rt_mask(borrow ^ top);
  RT_UNROLL for (int i = 0; i < RT_DIGITS; i++) r[i] = rt_either(keep, x[i], less[i]);
}

/* r = x, plus p after a borrow. */
RT_INLINE void be_words_lift(rt_word *r, const rt_word *x, rt_carry borrow) {
  rt_word lift[RT_DIGITS];
  const rt_word mask = rt_mask(borrow);
  RT_AND(lift, rt_p, mask, RT_DIGITS);
  RT_ADD(r, x, lift, RT_DIGITS);
}

/* r = a + b, and mod p if `modular`. */
RT_INLINE void be_words_add(int modular, rt_word *r, const rt_word *a, const rt_word *b) {
  rt_word sum[RT_DIGITS];
  rt_carry carry = 0;
  RT_ADD_WITH(carry, (modular ? sum : r), a, b, RT_DIGITS);
  if (modular) be_words_trim(r, sum, carry);
}

/* r = a - b, mod p with BE_BELOW_P, and otherwise plus the bias: a multiple of p that makes it positive. */
RT_INLINE void be_words_subtract(rt_word *r, const rt_word *a, const rt_word *b, const rt_word *bias) {
  rt_word difference[RT_DIGITS];
  rt_carry borrow = 0;
  RT_SUBTRACT_WITH(borrow, difference, a, b, RT_DIGITS);
  if (BE_BELOW_P) be_words_lift(r, difference, borrow);
  else RT_ADD(r, difference, bias, RT_DIGITS);
}

/* r = a + b for two products, and mod p R if `modular`. */
RT_INLINE void be_words_add_long(int modular, rt_word *r, const rt_word *a, const rt_word *b) {
  rt_carry carry = 0;
  RT_ADD_WITH(carry, r, a, b, 2 * RT_DIGITS);
  if (modular) be_words_trim(r + RT_DIGITS, r + RT_DIGITS, carry);
}

/* Where a result goes. A plain integer may be longer than the words that count. */
RT_INLINE rt_word *be_words_of(rt_int *r) {
  for (int i = RT_DIGITS; i < RT_WORDS; i++) r->word[i] = 0;
  return r->word;
}

BE_FUNCTION void be_add(rt_element *r, const rt_element *a, const rt_element *b) {
  BE_EACH_PART(k) be_words_add(BE_BELOW_P, be_words_of(&r->part[k]), a->part[k].word, b->part[k].word);
}

/* Steps need operands that are not negative. */
BE_FUNCTION void be_subtract_up(rt_element *r, const rt_element *a, const rt_element *b, const rt_word *bias) {
  BE_EACH_PART(k) be_words_subtract(be_words_of(&r->part[k]), a->part[k].word, b->part[k].word, bias);
}

BE_FUNCTION void be_subtract(rt_element *r, const rt_element *a, const rt_element *b) {
  BE_EACH_PART(k) {
    if (BE_BELOW_P) be_words_subtract(be_words_of(&r->part[k]), a->part[k].word, b->part[k].word, rt_p);
    else rt_subtract(&r->part[k], &a->part[k], &b->part[k]);
  }
}

/* r = t / R, not negative. BE_BELOW_P needs t < p R. Destroys t. */
RT_INLINE void be_words_reduce(int inlined, rt_int *r, rt_word *t) {
  rt_word x[RT_DIGITS];
  const rt_carry top = rt_words_reduce(inlined, BE_BELOW_P ? x : r->word, t);
  if (BE_BELOW_P) be_words_trim(be_words_of(r), x, top);
}

BE_FUNCTION void be_finish_sum(be_row *r, be_sum *sum) {
  ISOGC_KERNEL(r);
  RT_ROLL for (int k = 0; k < 2 * RT_PARTS; k++) be_words_reduce(0, &r->slot[k % 2].part[k / 2], sum->slot[k % 2].part[k / 2]);
}
