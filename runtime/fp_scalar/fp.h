/* Steps in Fp. Elements stay between 0 and p - 1, so that p needs no spare bit. */

/* r = x, or x - p if that is not negative. `top` is the bit above x. r may be x. */
RT_INLINE void be_words_trim(rt_word *r, const rt_word *x, rt_carry top) {
  rt_word less[RT_DIGITS];
  rt_carry borrow = 0;
  RT_SUBTRACT_WITH(borrow, less, x, rt_p, RT_DIGITS);
  const rt_word keep = rt_mask(borrow ^ top);
  RT_UNROLL for (int i = 0; i < RT_DIGITS; i++) r[i] = rt_hidden(less[i] ^ ((less[i] ^ x[i]) & keep));
}

/* Where a result goes. A plain element may be longer than the words that count. */
RT_INLINE rt_word *be_words_of(rt_element *r) {
  for (int i = RT_DIGITS; i < RT_WORDS; i++) r->part[0].word[i] = 0;
  return r->part[0].word;
}

BE_FUNCTION void be_add(rt_element *r, const rt_element *a, const rt_element *b) {
  rt_word sum[RT_DIGITS];
  rt_carry carry = 0;
  RT_ADD_WITH(carry, sum, a->part[0].word, b->part[0].word, RT_DIGITS);
  be_words_trim(be_words_of(r), sum, carry);
}

BE_FUNCTION void be_subtract(rt_element *r, const rt_element *a, const rt_element *b) {
  rt_word difference[RT_DIGITS], lift[RT_DIGITS], *result = be_words_of(r);
  rt_carry borrow = 0;
  RT_SUBTRACT_WITH(borrow, difference, a->part[0].word, b->part[0].word, RT_DIGITS);
  const rt_word negative = rt_mask(borrow);
  RT_AND(lift, rt_p, negative, RT_DIGITS);
  RT_ADD(result, difference, lift, RT_DIGITS);
}

/* r = t / R, for t < p R. */
RT_INLINE void be_words_reduce(int inlined, rt_element *r, rt_word *t) {
  rt_word x[RT_DIGITS];
  const rt_carry top = rt_words_reduce(inlined, x, t);
  be_words_trim(be_words_of(r), x, top);
}

/* r = a * b / R, or a^2 / R if `square`. r may be a or b. */
RT_INLINE void be_words_step(int inlined, int square, rt_element *r, const rt_word *a, const rt_word *b) {
  rt_word t[2 * RT_DIGITS];
  if (!square) rt_words_product(inlined, t, a, b);
  else if (inlined) rt_square_strips(t, a, 1);
  else rt_unsigned_square(t, a, a);
  be_words_reduce(inlined, r, t);
}

BE_FUNCTION void be_sqr(rt_element *r, const rt_element *a) {
  if (RT_INLINES_WORDS) be_words_step(1, 1, r, a->part[0].word, NULL);
  else be_words_step(0, 1, r, a->part[0].word, NULL);
}

BE_FUNCTION void be_mul(rt_element *r, const rt_element *a, const rt_element *b) {
  if (RT_INLINES_WORDS) be_words_step(1, 0, r, a->part[0].word, b->part[0].word);
  else be_words_step(0, 0, r, a->part[0].word, b->part[0].word);
}

BE_FUNCTION void be_add_product(be_slot_sum *total, const rt_element *a, const rt_element *b) {
  rt_word t[2 * RT_DIGITS], *sum = total->part[0];
  rt_carry carry = 0;
  rt_unsigned_product(t, a->part[0].word, b->part[0].word);
  RT_ADD_WITH(carry, sum, sum, t, 2 * RT_DIGITS);
  be_words_trim(sum + RT_DIGITS, sum + RT_DIGITS, carry);
}

BE_FUNCTION void be_finish_sum(be_row *r, be_sum *sum) {
  RT_ROLL for (int slot = 0; slot < 2; slot++) be_words_reduce(0, &r->slot[slot], sum->slot[slot].part[0]);
}
