/* Field steps on 64-bit words. A row's two slots are separate elements, each part a signed integer. */
#define BE_FUNCTION RT_FUNCTION
typedef struct { rt_element slot[2]; } be_row;
static const rt_element be_zero;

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

/* With adx, short numbers stay in registers if their products are inlined. */
#define BE_INLINES_WORDS (RT_ASSEMBLY && RT_WORDS <= 8 && rt_cpu_has(RT_CPU_ADX))

RT_INLINE void be_words_product(int inlined, rt_long *t, const rt_int *a, const rt_int *b) {
  if (inlined) rt_product_strips(t->word, a->word, b->word, 1);
  else rt_unsigned_product(t, a, b);
}

RT_INLINE void be_words_reduce(int inlined, rt_int *r, rt_long *t) {
  if (inlined) rt_reduce_strips(r, t, 1);
  else rt_reduce(r, t);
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
  be_words_product(inlined, &im, &x[0], &x[1]);
  be_words_product(inlined, &re, &sum, &difference);
  be_words_reduce(inlined, &r->part[1], &im);
  be_words_reduce(inlined, &r->part[0], &re);
}

/* r = a * b / R, by Karatsuba's three products. r may be a or b. */
RT_INLINE void be_mul_on(int inlined, rt_element *r, const rt_element *a, const rt_element *b, const rt_word *a_bias, const rt_word *b_bias) {
  rt_int x[3], y[3];
  rt_long t[3];
  RT_UNROLL for (int k = 0; k < 3; k++) {
    if (k < 2) be_make_positive(&x[k], &a->part[k], a_bias), be_make_positive(&y[k], &b->part[k], b_bias);
    else rt_add(&x[2], &x[0], &x[1]), rt_add(&y[2], &y[0], &y[1]);
  }
  RT_UNROLL for (int k = 0; k < 3; k++) be_words_product(inlined, &t[k], &x[k], &y[k]);
  RT_SUBTRACT(t[2].word, t[2].word, t[0].word, 2 * RT_WORDS);
  RT_SUBTRACT(t[0].word, t[0].word, t[1].word, 2 * RT_WORDS);
  RT_SUBTRACT(t[2].word, t[2].word, t[1].word, 2 * RT_WORDS);
  be_words_reduce(inlined, &r->part[0], &t[0]);
  be_words_reduce(inlined, &r->part[1], &t[2]);
}

BE_FUNCTION void be_sqr(rt_element *r, const rt_element *a, const rt_word *bias) {
  if (BE_INLINES_WORDS) be_sqr_on(1, r, a, bias);
  else be_sqr_on(0, r, a, bias);
}

BE_FUNCTION void be_mul(rt_element *r, const rt_element *a, const rt_element *b, const rt_word *a_bias, const rt_word *b_bias) {
  if (BE_INLINES_WORDS) be_mul_on(1, r, a, b, a_bias, b_bias);
  else be_mul_on(0, r, a, b, a_bias, b_bias);
}

/* The integers (x, 1), not yet in the working form. One chunk holds all of x. */
BE_FUNCTION void be_set_chunk(be_row *r, const rt_element *x, RT_UNUSED int chunk) {
  r->slot[0] = *x;
  r->slot[1] = be_zero;
  r->slot[1].part[0].word[0] = 1;
}

/* Two constants, each the words of its first `parts` parts. */
BE_FUNCTION void be_fetch(be_row *r, const rt_word *first, const rt_word *second, int parts) {
  for (int part = 0; part < RT_PARTS; part++) {
    r->slot[0].part[part] = part < parts ? rt_constant(first + part * RT_WORDS) : rt_zero;
    r->slot[1].part[part] = part < parts ? rt_constant(second + part * RT_WORDS) : rt_zero;
  }
}

BE_FUNCTION void be_get_coefficient(rt_int *x, const be_row *a, RT_UNUSED int instance, int slot, int part,
                                    RT_UNUSED int coefficient) {
  *x = a->slot[slot].part[part];
}

#define BE_LANES_OF(u) (~(rt_word)0)

RT_INLINE void be_select(be_row *r, const be_row *a, rt_word mask) { rt_select(r, a, sizeof *r, mask); }

BE_FUNCTION void be_swap(be_row *a, be_row *b, rt_word mask) {
  const be_row kept = *a;
  be_select(a, b, mask), be_select(b, &kept, mask);
}
