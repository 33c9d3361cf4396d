/* Field steps on 64-bit words. A row's two slots are separate elements, each part a signed integer. */
#define BE_FUNCTION RT_FUNCTION
typedef struct { rt_fp2 slot[2]; } be_row;
static const rt_fp2 be_zero;

BE_FUNCTION void be_add(rt_fp2 *r, const rt_fp2 *a, const rt_fp2 *b) {
  RT_UNROLL for (int k = 0; k < 2; k++) rt_add(&r->part[k], &a->part[k], &b->part[k]);
}

BE_FUNCTION void be_subtract(rt_fp2 *r, const rt_fp2 *a, const rt_fp2 *b) {
  RT_UNROLL for (int k = 0; k < 2; k++) rt_subtract(&r->part[k], &a->part[k], &b->part[k]);
}

/* r = a^2 / R. r may be a. */
BE_FUNCTION void be_sqr(rt_fp2 *r, const rt_fp2 *a) {
  rt_int sum, difference, twice;
  rt_long re, im;
  rt_add(&sum, &a->part[0], &a->part[1]);
  rt_subtract(&difference, &a->part[0], &a->part[1]);
  rt_add(&twice, &a->part[0], &a->part[0]);
  rt_product(&re, &sum, &difference);
  rt_product(&im, &twice, &a->part[1]);
  rt_reduce(&r->part[0], &re);
  rt_reduce(&r->part[1], &im);
}

/* r = a * b / R, by Karatsuba's three products. r may be a or b. */
BE_FUNCTION void be_mul(rt_fp2 *r, const rt_fp2 *a, const rt_fp2 *b) {
  rt_int a_sum, b_sum;
  rt_long re, im, imaginaries;
  rt_add(&a_sum, &a->part[0], &a->part[1]);
  rt_add(&b_sum, &b->part[0], &b->part[1]);
  rt_product(&re, &a->part[0], &b->part[0]);
  rt_product(&imaginaries, &a->part[1], &b->part[1]);
  rt_product(&im, &a_sum, &b_sum);
  RT_SUBTRACT(im.word, im.word, re.word, 2 * RT_WORDS);
  RT_SUBTRACT(im.word, im.word, imaginaries.word, 2 * RT_WORDS);
  RT_SUBTRACT(re.word, re.word, imaginaries.word, 2 * RT_WORDS);
  rt_reduce(&r->part[0], &re);
  rt_reduce(&r->part[1], &im);
}

/* The integers (x, 1), not yet in the working form. One chunk holds all of x. */
BE_FUNCTION void be_set_chunk(be_row *r, const rt_fp2 *x, int chunk) {
  (void)chunk;
  r->slot[0] = *x;
  r->slot[1] = be_zero;
  r->slot[1].part[0].word[0] = 1;
}

BE_FUNCTION void be_set_real(be_row *r, const rt_word *limb) {
  r->slot[0] = be_zero;
  r->slot[0].part[0] = rt_constant(limb);
  r->slot[1] = r->slot[0];
}

BE_FUNCTION void be_get_coefficient(rt_int *x, const be_row *a, int slot, int part, int coefficient) {
  (void)coefficient;
  *x = a->slot[slot].part[part];
}
