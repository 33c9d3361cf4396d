/* Steps on one slot, with an instance in each lane: r = a * b or a^2. r may be an operand. */
#define BE_PRODUCTS (2 * RT_PARTS - 1)
typedef struct { be_tally slot[2][BE_PRODUCTS]; } be_sum;

BE_FUNCTION void be_start_sum(be_sum *sum) {
  for (int k = 0; k < 2 * BE_PRODUCTS; k++) be_clear_tally(&sum->slot[k % 2][k / 2]);
}

#if RT_PARTS == 1
BE_MUL_STEP(be_mul, BE_PLAIN, 1)
BE_SQR_STEP(be_sqr, BE_PLAIN_SQUARE, 1)

BE_FUNCTION void be_add_product(be_tally (*sum)[1], BE_TWO_FACTORS) {
  be_add_term(*sum, BE_PLAIN, (be_operand){a->limb, a_bias}, (be_operand){b->limb, b_bias});
}

BE_FUNCTION void be_finish_sum(be_row *r, be_sum *sum) {
  ISOGC_KERNEL(r);
  RT_ROLL for (int slot = 0; slot < 2; slot++) be_reduce_into(r->slot[slot].limb, &sum->slot[slot]->total, 1, 1);
}

#else
/* Three products give one in Fp2, and the other two start from the first, so that nothing is left to add up:
 *   re = a.re (b.re + b.im) - (a.re + a.im) b.im,  im = a.re (b.re + b.im) + (a.im - a.re) b.re. */
typedef struct { be_vec sum[3][BE_LIMBS]; be_operand left[3], right[3]; } be_three;

BE_INLINE void be_three_factors(be_three *f, BE_TWO_FACTORS) {
  BE_OVER_LIMBS for (int j = 0; j < BE_LIMBS; j++) {
    const be_vec negated = be_sub(be_splat(0), a->limb[j]), im = a->limb[BE_LIMBS + j];
    f->sum[0][j] = be_add(b->limb[j], b->limb[BE_LIMBS + j]);
    f->sum[1][j] = be_sub(negated, im), f->sum[2][j] = be_add(negated, im);
  }
  BE_UNROLL for (int n = 0; n < 3; n++) {
    f->left[n] = (be_operand){n ? f->sum[n] : a->limb, a_bias};
    f->right[n] = (be_operand){n ? b->limb + (2 - n) * BE_LIMBS : f->sum[0], b_bias};
  }
}

static const be_unreduced be_nothing;

BE_FUNCTION __attribute__((__nonnull__)) void be_part_product(be_unreduced *t, const be_unreduced *addend, be_operand a, be_operand b) {
  be_multiply_limbs(t, addend, BE_PLAIN, 1, a, b);
}

BE_FUNCTION void be_reduce_part(be_factor *r, int part, const be_unreduced *t, int is_sum) {
  be_reduce_into(r->limb + part * BE_LIMBS, t, 1, is_sum);
}

BE_FUNCTION void be_mul(be_factor *r, BE_TWO_FACTORS) {
  be_three f;
  be_unreduced re, im;
  be_three_factors(&f, a, b, a_bias, b_bias);
  be_part_product(&im, &be_nothing, f.left[0], f.right[0]);
  be_part_product(&re, &im, f.left[1], f.right[1]);
  be_part_product(&im, &im, f.left[2], f.right[2]);
  be_reduce_part(r, 0, &re, 0), be_reduce_part(r, 1, &im, 0);
}

BE_FUNCTION void be_sqr(be_factor *r, const be_factor *a, const int64_t *bias) {
  be_vec x[3][BE_LIMBS];
  be_unreduced re, im;
  BE_OVER_LIMBS for (int j = 0; j < BE_LIMBS; j++) {
    const be_vec u = a->limb[j], v = a->limb[BE_LIMBS + j];
    x[0][j] = be_add(u, v), x[1][j] = be_sub(u, v), x[2][j] = be_add(u, u);
  }
  be_part_product(&re, &be_nothing, (be_operand){x[0], bias}, (be_operand){x[1], bias});
  be_part_product(&im, &be_nothing, (be_operand){x[2], bias}, (be_operand){a->limb + BE_LIMBS, bias});
  be_reduce_part(r, 0, &re, 0), be_reduce_part(r, 1, &im, 0);
}

BE_FUNCTION void be_add_product(be_tally (*sum)[3], BE_TWO_FACTORS) {
  be_three f;
  be_three_factors(&f, a, b, a_bias, b_bias);
  for (int n = 0; n < 3; n++) be_part_product(be_with_room(*sum + n), &(*sum)[n].total, f.left[n], f.right[n]);
}

BE_FUNCTION void be_finish_sum(be_row *r, be_sum *sum) {
  ISOGC_KERNEL(r);
  for (int k = 0; k < 4; k++) {
    be_unreduced *shared = &sum->slot[k / 2][0].total, *part = &sum->slot[k / 2][1 + k % 2].total;
    RT_ROLL for (int i = 0; i < BE_RUNS; i++)
      RT_ROLL for (int j = 0; j < 2 * BE_M; j++) part->column[i][j] = be_add(part->column[i][j], shared->column[i][j]);
    be_reduce_part(&r->slot[k / 2], k % 2, part, 1);
  }
}
#endif
