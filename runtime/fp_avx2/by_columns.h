/* Reduction by short bases: it finishes one column of every coefficient at a time, with the sums in registers.
 * A low digit of one coefficient, times the base, goes to the coefficient below. */

/* A long chain of carries is cut in the middle of each half, so that its parts run side by side.
 * The carry from before a cut joins the two digits after it. */
#define BE_CUT(j) (BE_CUTS_CARRIES && ((j) == BE_DIGITS / 2 || (j) == BE_DIGITS + BE_M / 2))

/* Base limbs that stay in registers. Karatsuba's sums of many coefficients need those themselves. */
#define BE_SPARE_REGISTERS (BE_COEFFICIENTS < 4 ? 8 - BE_COEFFICIENTS : 0)
#define BE_HELD_LIMBS (BE_BASE_LIMBS < BE_SPARE_REGISTERS ? BE_BASE_LIMBS : BE_SPARE_REGISTERS)

/* Several coefficients have too many digits for the registers, and keep only the latest there. */
#define BE_STORES_DIGITS (BE_COEFFICIENTS > 1 && BE_BASE_LIMBS > 1)

/* Where a column waits longer for the latest digit's product than for the carry, that product comes last. */
#define BE_CARRIES_FIRST(j) (BE_ZERO_LIMBS == 1 && (j) && (j) <= BE_DIGITS)

/* r = (offset + the leaves' product) / 2^(BE_RADIX * BE_DIGITS), in limbs that the offset centres. */
BE_STAGE void be_reduce(be_vec *r, be_leaves *t, int piece, const be_vec *offset) {
  const be_vec *base = be_constants(be_base), *table = be_constants(be_masks);
  be_vec digits[BE_COEFFICIENTS * BE_DIGITS], carry[BE_COEFFICIENTS], late[BE_COEFFICIENTS];
  be_vec *digit = digits, masks[BE_P_1], held[BE_BASE_LIMBS], latest[BE_COEFFICIENTS];
  be_recombine(t, piece);
  if (BE_STORES_DIGITS) RT_OPAQUE("+r", digit);
  RT_UNROLL for (int k = 0; k < BE_P_1; k++) masks[k] = table[k];
  BE_PIN(masks[BE_DIGIT]);
  RT_UNROLL for (int k = 0; k < BE_HELD_LIMBS; k++) {
    held[k] = base[k];
    BE_PIN(held[k]);
  }
  RT_UNROLL for (int j = 0; j < BE_COLUMNS; j++) {
    be_vec sums[BE_COEFFICIENTS];
    be_product_column(sums, offset, t, piece, j);
    RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) BE_PIN(sums[i]);
    RT_UNROLL for (int k = BE_BASE_LIMBS - 1; k >= 0; k--) {
      const int d = j - BE_ZERO_LIMBS - k;
      if (d < 0 || d >= j || d >= BE_DIGITS) continue;
      be_vec limb = k < BE_HELD_LIMBS ? held[k] : base[k]; /* of every base but the last */
      if (k >= BE_HELD_LIMBS) BE_PIN(limb);
      RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
        const int above = (i + 1) % BE_COEFFICIENTS;
        if (BE_CARRIES_FIRST(j) && !k) sums[i] = be_add(sums[i], carry[i]);
        BE_PIN(sums[i]);
        BE_MAC(sums[i], d == j - 1 ? latest[above] : digit[above * BE_DIGITS + d], i && !above ? base[i * BE_BASE_LIMBS + k] : limb);
      }
    }
    RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      if (BE_CUT(j)) late[i] = carry[i];
      carry[i] = j && !BE_CUT(j) && !BE_CARRIES_FIRST(j) ? be_add(sums[i], carry[i]) : sums[i];
      be_vec low = carry[i];
      if (j < BE_DIGITS && !BE_ZERO_LIMBS) low = be_take_quotient(&carry[i], masks, 0);
      else if (j < BE_COLUMNS - 1) low = be_take_digit(&carry[i], masks);
      if (BE_CUT(j)) late[i] = be_add(late[i], low), low = be_take_digit(&late[i], masks);
      if (BE_CUT(j - 1)) low = be_add(low, late[i]);
      if (j < BE_DIGITS) digit[i * BE_DIGITS + j] = latest[i] = low;
      else r[i * BE_M + j - BE_DIGITS] = j < BE_COLUMNS - 1 ? be_sub(low, masks[BE_HALF]) : low;
    }
    if (BE_STORES_DIGITS) RT_FENCE();
  }
}
