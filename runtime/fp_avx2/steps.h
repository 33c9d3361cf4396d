/* Field steps, and sums of products with one reduction. A result may be the row that a factor was made from. */

BE_INLINE void be_reduce_pieces(be_slot *r, be_leaves *t) {
  RT_ROLL for (int k = 0; k < BE_PIECES; k++) be_reduce(r->limb + k * BE_LIMBS, t, k, be_constants(be_offset));
}

BE_INLINE void be_sqr_fused(be_slot *r, const be_factor *a) {
  be_leaves t;
  be_all_leaves(&t, a, a, 1, 0);
  be_reduce_pieces(r, &t);
}

BE_INLINE void be_mul_fused(be_slot *r, const be_factor *a, const be_factor *b) {
  be_leaves t;
  be_all_leaves(&t, a, b, 0, 0);
  be_reduce_pieces(r, &t);
}

BE_STEP void be_sqr(be_slot *r, const be_factor *a) { be_sqr_fused(r, a); }
BE_STEP void be_mul(be_slot *r, const be_factor *a, const be_factor *b) { be_mul_fused(r, a, b); }

/* Short steps are inlined into the busiest kernels, so that limbs can stay in registers. */
#define BE_FUSED(step) step##_fused
#define BE_FACTOR_FUSED BE_FACTOR
#define BE_EACH_LIMB_FUSED BE_EACH_LIMB

/* The latest terms are added leaf by leaf. Before their columns could overflow, they join the carried ones. */
typedef struct {
  be_leaves latest;
  be_vec carried[BE_PIECES][BE_COEFFICIENTS * BE_COLUMNS]; /* with be_offset */
  int terms, has_carried;
} be_slot_sum;

#if BE_BATCHED
typedef struct { be_slot_sum slot[2]; } be_sum;
#define BE_SLOT_SUM(sum, k) (&(sum)->slot[k])
#else
typedef be_slot_sum be_sum;
#define BE_SLOT_SUM(sum, k) (sum)
#endif

BE_INLINE void be_start_sum(be_sum *sum) {
  for (int k = 0; k <= BE_BATCHED; k++) BE_SLOT_SUM(sum, k)->terms = BE_SLOT_SUM(sum, k)->has_carried = 0;
}

BE_INLINE const be_vec *be_earlier_terms(const be_slot_sum *sum, int piece) {
  return sum->has_carried ? sum->carried[piece] : be_constants(be_offset);
}

/* Each column keeps its low digit and passes on the rest. It is then lifted again, as be_offset lifted it. */
BE_FUNCTION void be_carry_sum(be_slot_sum *sum) {
  const be_vec *masks = be_constants(be_masks), top_bit = be_splat(INT64_MIN);
  const be_vec carried_bit = _mm256_srli_epi64(top_bit, BE_RADIX), lift = be_sub(top_bit, carried_bit);
  RT_ROLL for (int piece = 0; piece < BE_PIECES; piece++) {
    be_vec *column = sum->carried[piece];
    const be_vec *earlier = be_earlier_terms(sum, piece);
    be_recombine(&sum->latest, piece);
    _Pragma("GCC unroll 4") for (int j = 0; j < BE_COLUMNS; j++) {
      be_vec sums[BE_COEFFICIENTS];
      be_product_column(sums, earlier, &sum->latest, piece, j);
      RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) column[i * BE_COLUMNS + j] = sums[i];
    }
    RT_ROLL for (int i = 0; i < BE_COEFFICIENTS; i++, column += BE_COLUMNS) {
      be_vec carry = carried_bit;
      RT_ROLL for (int j = 0; j < BE_COLUMNS - 1; j++) {
        const be_vec below = carry;
        carry = column[j];
        column[j] = be_add(be_take_digit(&carry, masks), be_add(below, lift));
      }
      column[BE_COLUMNS - 1] = be_add(column[BE_COLUMNS - 1], be_sub(carry, carried_bit));
    }
  }
  sum->terms = 0, sum->has_carried = 1;
}

/* The columns have room for `most` such terms. */
BE_STEP void be_add_product(be_slot_sum *sum, const be_factor *a, const be_factor *b, int most) {
  if (sum->terms == most) be_carry_sum(sum);
  if (sum->terms++) be_all_leaves(&sum->latest, a, b, 0, 1);
  else be_all_leaves(&sum->latest, a, b, 0, 0);
}

BE_STEP void be_finish_sum(be_row *r, be_sum *sum) {
  ISOGC_KERNEL(r);
  RT_ROLL for (int k = 0; k < (BE_BATCHED + 1) * BE_PIECES; k++) {
    be_slot_sum *slot = BE_SLOT_SUM(sum, k / BE_PIECES);
    if (!slot->terms) memset(&slot->latest, 0, sizeof slot->latest);
    be_reduce((be_vec *)(void *)r + k * BE_LIMBS, &slot->latest, k % BE_PIECES, be_earlier_terms(slot, k % BE_PIECES));
  }
}
