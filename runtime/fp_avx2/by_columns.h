/* Reduction by short bases: it finishes one column of every coefficient at a time, with the sums in registers.
 * A low digit of one coefficient, times the base, goes to the coefficient below. */

/* A long chain of carries is cut in the middle of each half, so that its parts run side by side.
 * The carry from before a cut joins the two digits after it. */
#define BE_CUT(j) (BE_CUTS_CARRIES && ((j) == BE_DIGITS / 2 || (j) == BE_DIGITS + BE_M / 2))

/* r = (offset + the leaves' product) / 2^(BE_RADIX * BE_DIGITS), in centred limbs. */
BE_STAGE void be_reduce(be_vec *r, const be_leaves *t, int piece, const be_vec *offset) {
  const be_vec *base = be_constants(be_base), *masks = be_constants(be_masks);
  be_vec overlapped[BE_COLUMNS], digits[BE_COEFFICIENTS * BE_DIGITS], carry[BE_COEFFICIENTS], held[BE_BASE_LIMBS], late[BE_COEFFICIENTS];
  be_vec *digit = digits;
  if (BE_POSITIONAL_LEAVES) be_add_columns(overlapped, offset, t, piece);
  if (BE_BASE_LIMBS > 1) RT_OPAQUE("+r", digit);
  RT_UNROLL for (int k = 0; k < BE_BASE_LIMBS; k++) {
    held[k] = base[k];
    if (k < 8 - BE_COEFFICIENTS) BE_PIN(held[k]);
  }
  RT_UNROLL for (int j = 0; j < BE_COLUMNS; j++) {
    be_vec product[BE_COLLECTED];
    if (!BE_POSITIONAL_LEAVES && j < 2 * BE_M - 1) be_collect_column(product, t, piece, j);
    RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      if (BE_POSITIONAL_LEAVES) product[i] = overlapped[j];
      else product[i] = j < 2 * BE_M - 1 ? be_add(product[i], offset[i * BE_COLUMNS + j]) : offset[i * BE_COLUMNS + j];
      BE_PIN(product[i]);
    }
    RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      const int own = i > 0 && i == BE_COEFFICIENTS - 1;
      be_vec sum = product[i];
      RT_UNROLL for (int k = BE_BASE_LIMBS - 1; k >= 0; k--) {
        const int d = j - BE_ZERO_LIMBS - k;
        if (d >= 0 && d < j && d < BE_DIGITS)
          BE_MAC(sum, digit[(i + 1) % BE_COEFFICIENTS * BE_DIGITS + d], own || k >= 8 - BE_COEFFICIENTS ? base[own * i * BE_BASE_LIMBS + k] : held[k]);
      }
      if (BE_CUT(j)) late[i] = carry[i];
      carry[i] = j && !BE_CUT(j) ? be_add(sum, carry[i]) : sum;
      be_vec low = carry[i];
      if (j < BE_DIGITS && !BE_ZERO_LIMBS) low = be_take_quotient(&carry[i], masks);
      else if (j < BE_COLUMNS - 1) low = be_take_digit(&carry[i], masks);
      if (BE_CUT(j)) late[i] = be_add(late[i], low), low = be_take_digit(&late[i], masks);
      if (BE_CUT(j - 1)) low = be_add(low, late[i]);
      if (j < BE_DIGITS) digit[i * BE_DIGITS + j] = low;
      else r[i * BE_M + j - BE_DIGITS] = j < BE_COLUMNS - 1 ? be_sub(low, masks[1]) : low;
    }
    if (BE_BASE_LIMBS > 1) RT_FENCE();
  }
}
