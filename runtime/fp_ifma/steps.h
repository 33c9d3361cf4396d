/* What the steps of every shape are made of. */
BE_INLINE void be_carry_limbs(be_vec *x, int count) {
  be_vec carry = be_splat(0);
  RT_ROLL for (int j = 0; j < count - 1; j++) x[j] = be_carry(x[j], &carry, 0);
  x[count - 1] = be_add(x[count - 1], carry);
}

/* A sum's result is always carried, and in some layouts that of any step. */
BE_INLINE void be_reduce_into(be_vec *r, const be_unreduced *t, int split, int is_sum) {
  be_reduce_columns(r, t, split);
  if (is_sum || BE_CARRIES_RESULTS) RT_ROLL for (int i = 0; i < BE_COEFFICIENTS; i++) be_carry_limbs(r + i * BE_M, BE_M);
}

/* Each step is a function, and for the kernels that take it inline NAME_fused. */
#define BE_TWO_FACTORS const be_factor *a, const be_factor *b, const int64_t *a_bias, const int64_t *b_bias
#define BE_MUL_STEP(name, kind, split)                                                                      \
  BE_INLINE void name##_fused(be_factor *r, BE_TWO_FACTORS) {                                               \
    be_unreduced t;                                                                                         \
    be_multiply_limbs(&t, NULL, kind, split, (be_operand){a->limb, a_bias}, (be_operand){b->limb, b_bias}); \
    be_reduce_into(r->limb, &t, split, 0);                                                                  \
  }                                                                                                         \
  BE_FUNCTION void name(be_factor *r, BE_TWO_FACTORS) { name##_fused(r, a, b, a_bias, b_bias); }

#define BE_SQR_STEP(name, kind, split)                                                                  \
  BE_INLINE void name##_fused(be_factor *r, const be_factor *a, const int64_t *bias) {                  \
    be_unreduced t;                                                                                     \
    be_multiply_limbs(&t, NULL, kind, split, (be_operand){a->limb, bias}, (be_operand){a->limb, bias}); \
    be_reduce_into(r->limb, &t, split, 0);                                                              \
  }                                                                                                     \
  BE_FUNCTION void name(be_factor *r, const be_factor *a, const int64_t *bias) { name##_fused(r, a, bias); }

/* Sums of products that wait for one reduction. Their columns are carried whenever they would grow too large. */
typedef struct { be_unreduced total; int load; /* terms since the last carry */ } be_tally;

BE_FUNCTION void be_clear_tally(be_tally *tally) {
  BE_OVER_LIMBS for (int j = 0; j < BE_RUNS * 2 * BE_M; j++) tally->total.column[j % BE_RUNS][j / BE_RUNS] = be_splat(0);
  tally->load = 0;
}

BE_FUNCTION void be_carry_tally(be_tally *tally) {
  RT_ROLL for (int i = 0; i < BE_RUNS; i++) be_carry_limbs(tally->total.column[i], 2 * BE_M);
  tally->load = 0;
}

/* The total, with room for another term. */
BE_INLINE be_unreduced *be_with_room(be_tally *tally) {
  if (tally->load == BE_MOST_LOAD) be_carry_tally(tally);
  tally->load++;
  return &tally->total;
}

BE_INLINE void be_add_term(be_tally *tally, enum be_kind kind, be_operand a, be_operand b) {
  be_multiply_limbs(be_with_room(tally), &tally->total, kind, 1, a, b);
}
