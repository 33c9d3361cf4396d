/* Steps on one slot, with an instance in each lane: r = a * b or a^2. r may be an operand. */
#define BE_PRODUCTS (2 * RT_PARTS - 1)
typedef struct { be_tally slot[2][BE_PRODUCTS]; } be_sum;

BE_FUNCTION void be_start_sum(be_sum *sum) {
  for (int k = 0; k < 2 * BE_PRODUCTS; k++) be_clear_tally(&sum->slot[k % 2][k / 2]);
}

#if RT_PARTS == 1
BE_MUL_STEP(be_mul, BE_PLAIN, 1)
BE_SQR_STEP(be_sqr, BE_PLAIN_SQUARE, 1)

BE_FUNCTION void be_add_product(be_tally (*sum)[1], const be_factor *a, const be_factor *b, const int64_t *a_bias, const int64_t *b_bias) {
  be_add_term(*sum, BE_PLAIN, (be_operand){a->limb, a_bias}, (be_operand){b->limb, b_bias});
}

BE_FUNCTION void be_finish_sum(be_row *r, be_sum *sum) {
  RT_ROLL for (int slot = 0; slot < 2; slot++) be_reduce_into(r->slot[slot].limb, &sum->slot[slot]->total, 1, 1);
}

#else
/* Karatsuba's three products take the real part, the imaginary part, and their sum. */
BE_INLINE be_operand be_nth_factor(be_vec *sum, const be_factor *a, const int64_t *bias, int n) {
  if (n < 2) return (be_operand){a->limb + n * BE_LIMBS, bias};
  BE_OVER_LIMBS for (int j = 0; j < BE_LIMBS; j++) sum[j] = be_add(a->limb[j], a->limb[BE_LIMBS + j]);
  return (be_operand){sum, bias};
}

BE_FUNCTION void be_part_product(be_unreduced *t, be_operand a, be_operand b) { be_multiply_limbs(t, 0, BE_PLAIN, 1, a, b); }

#define BE_EACH_COLUMN(j) BE_OVER_LIMBS for (int j = 0; j < 2 * BE_LIMBS; j++)
#define BE_COLUMN_OF(t) (t)->column[j % BE_COEFFICIENTS][j / BE_COEFFICIENTS]

BE_FUNCTION void be_reduce_three(be_factor *r, const be_unreduced *re, const be_unreduced *im, const be_unreduced *both, int is_sum) {
  be_unreduced t;
  BE_EACH_COLUMN(j) BE_COLUMN_OF(&t) = be_sub(BE_COLUMN_OF(re), BE_COLUMN_OF(im));
  be_reduce_into(r->limb, &t, 1, is_sum);
  RT_FENCE();
  BE_EACH_COLUMN(j) BE_COLUMN_OF(&t) = be_sub(be_sub(BE_COLUMN_OF(both), BE_COLUMN_OF(re)), BE_COLUMN_OF(im));
  be_reduce_into(r->limb + BE_LIMBS, &t, 1, is_sum);
}

BE_FUNCTION void be_mul(be_factor *r, const be_factor *a, const be_factor *b, const int64_t *a_bias, const int64_t *b_bias) {
  be_vec x[BE_LIMBS], y[BE_LIMBS];
  be_unreduced t[3];
  BE_UNROLL for (int n = 0; n < 3; n++) be_part_product(&t[n], be_nth_factor(x, a, a_bias, n), be_nth_factor(y, b, b_bias, n));
  be_reduce_three(r, &t[0], &t[1], &t[2], 0);
}

BE_FUNCTION void be_sqr(be_factor *r, const be_factor *a, const int64_t *bias) {
  be_vec x[3][BE_LIMBS];
  be_unreduced t[2];
  BE_OVER_LIMBS for (int j = 0; j < BE_LIMBS; j++) {
    const be_vec re = a->limb[j], im = a->limb[BE_LIMBS + j];
    x[0][j] = be_add(re, im), x[1][j] = be_sub(re, im), x[2][j] = be_add(re, re);
  }
  be_part_product(&t[0], (be_operand){x[0], bias}, (be_operand){x[1], bias});
  be_part_product(&t[1], (be_operand){x[2], bias}, (be_operand){a->limb + BE_LIMBS, bias});
  RT_ROLL for (int part = 0; part < 2; part++) {
    be_unreduced product;
    BE_EACH_COLUMN(j) BE_COLUMN_OF(&product) = BE_COLUMN_OF(&t[part]);
    be_reduce_into(r->limb + part * BE_LIMBS, &product, 1, 0);
  }
}

BE_FUNCTION void be_add_product(be_tally (*sum)[3], const be_factor *a, const be_factor *b, const int64_t *a_bias, const int64_t *b_bias) {
  be_vec x[BE_LIMBS], y[BE_LIMBS];
  RT_ROLL for (int n = 0; n < 3; n++) be_add_term(*sum + n, BE_PLAIN, be_nth_factor(x, a, a_bias, n), be_nth_factor(y, b, b_bias, n));
}

BE_FUNCTION void be_finish_sum(be_row *r, be_sum *sum) {
  for (int slot = 0; slot < 2; slot++)
    be_reduce_three(&r->slot[slot], &sum->slot[slot][0].total, &sum->slot[slot][1].total, &sum->slot[slot][2].total, 1);
}
#endif
