/* Steps on whole rows: r = a * b or a^2 in every slot. r may be an operand. */
typedef be_tally be_sum;

#define BE_TERM_STEP(name, kind)                                                          \
  BE_FUNCTION void name(be_sum *sum, BE_TWO_FACTORS) {                                    \
    be_add_term(sum, kind, (be_operand){a->limb, a_bias}, (be_operand){b->limb, b_bias}); \
  }

#define be_start_sum be_clear_tally
BE_FUNCTION void be_finish_sum(be_row *r, be_sum *sum) {
  ISOGC_KERNEL(r);
  be_reduce_into(r->limb, &sum->total, 1, 1);
}
#define be_finish_sum_x2 be_finish_sum

#if RT_PARTS == 1
BE_MUL_STEP(be_mul_x2, BE_PLAIN, BE_MOST_SPLIT)
BE_MUL_STEP(be_mul_x4, BE_PLAIN, 1)
BE_SQR_STEP(be_sqr_x2, BE_PLAIN_SQUARE, BE_MOST_SPLIT)
BE_SQR_STEP(be_sqr_x4, BE_PLAIN_SQUARE, 1)
BE_TERM_STEP(be_add_product_x4, BE_PLAIN)
#define be_add_product_x2 be_add_product_x4
#define be_finish_sum_x4 be_finish_sum

#else
BE_MUL_STEP(be_mul, BE_ONE_ROW, 1)
BE_MUL_STEP(be_mul_x2, BE_TWO_ROWS, 1)
BE_SQR_STEP(be_sqr, BE_COMPLEX_SQUARE, 1)
#define be_sqr_x2 be_sqr
BE_TERM_STEP(be_add_product, BE_ONE_ROW)
BE_TERM_STEP(be_add_product_x2, BE_TWO_ROWS)

/* Between cores a row travels without its repeated half. */
#define BE_HAS_BOXES
typedef struct { _Alignas(64) uint64_t lane[BE_LIMBS][4]; } be_box;

BE_FUNCTION void be_send(be_box *box, const be_row *a) {
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) memcpy(box->lane[j], &a->limb[j], sizeof box->lane[j]);
}

BE_FUNCTION void be_receive(be_row *a, const be_box *box) {
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) a->limb[j] = be_twice(box->lane[j]);
}
#endif
