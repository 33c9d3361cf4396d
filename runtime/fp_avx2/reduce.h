/* Divides columns by 2^(BE_RADIX * BE_DIGITS), and leaves centred limbs.
 * A low digit of one coefficient, times the base, goes to the coefficient below.
 * AVX2 cannot shift 64 signed bits, so be_offset makes each column positive; it also centres the result. */
#define BE_M BE_COEFFICIENT_LIMBS
#define BE_COLUMNS (BE_DIGITS + BE_M)
#define BE_LEAF_COLUMNS (2 * BE_LEAF_LIMBS)
#define BE_POSITIONAL_LEAVES (BE_COEFFICIENTS == 1 && BE_LEAVES > 1)

#if BE_UNROLLED
#define BE_LEAF_LOOP RT_UNROLL
#define BE_REDUCE BE_INLINE
#else
#define BE_LEAF_LOOP RT_ROLL
#define BE_REDUCE BE_FUNCTION
#endif

#define BE_EACH_LIMB(j) BE_LEAF_LOOP for (int j = 0; j < BE_LIMBS; j++)

typedef struct { be_vec limb[BE_LIMBS]; } be_row;
typedef struct { be_vec leaf[BE_LEAVES][BE_LEAF_COLUMNS]; } be_leaves;

/* An opaque address keeps a constant in memory, where an instruction reads it for free. */
BE_INLINE const be_vec *be_constants(const void *table) {
  RT_OPAQUE("+r", table);
  return table;
}

#define BE_MAC(sum, x, y) do { sum = be_add(sum, be_times(x, y)); BE_PIN(sum); } while (0)

/* Takes the low digit, or the quotient digit, out of a finished column, which becomes the carry. */
BE_INLINE be_vec be_take_digit(be_vec *column, const be_vec *base, const be_vec *masks, int quotient) {
  const int scaled = quotient && !BE_ZERO_LIMBS;
  const be_vec digit = (scaled ? be_times(*column, masks[2]) : *column) & masks[0];
  if (scaled) BE_MAC(*column, digit, base[0]);
  *column = _mm256_srli_epi64(*column, BE_RADIX);
  return digit;
}

/* Overlaps the leaves' products into the columns of one long number. */
BE_INLINE const be_vec *be_overlap(be_vec *columns, const be_leaves *t) {
#if BE_POSITIONAL_LEAVES
  BE_LEAF_LOOP for (int j = 0; j < BE_LEAF_LIMBS; j++) {
    be_vec v[BE_SUMS];
    RT_UNROLL for (int l = 0; l < BE_LEAVES; l++) {
      v[2 * l] = t->leaf[l][j], v[2 * l + 1] = t->leaf[l][BE_LEAF_LIMBS + j];
      be_collect(v, l);
    }
    RT_UNROLL for (int i = 0; i < 2 * BE_BLOCKS; i++) columns[i * BE_LEAF_LIMBS + j] = v[be_collected[i]];
  }
  return columns;
#else
  (void)columns;
  return t->leaf[0];
#endif
}

#if BE_REDUCE_BY_COLUMNS
/* A long chain of carries is cut in the middle of each half, so that its parts run side by side.
 * The carry from before a cut joins the two digits after it. */
#define BE_CUT(j) (BE_CUTS_CARRIES && ((j) == BE_DIGITS / 2 || (j) == BE_DIGITS + BE_M / 2))

/* Short bases: finish one column of every coefficient at a time, with the sums in registers. */
BE_REDUCE void be_reduce(be_row *r, const be_leaves *t) {
  const be_vec *base = be_constants(be_base), *offset = be_constants(be_offset), *masks = be_constants(be_masks);
  be_vec overlapped[2 * BE_M], digits[BE_COEFFICIENTS * BE_DIGITS], carry[BE_COEFFICIENTS], held[BE_BASE_LIMBS], late[BE_COEFFICIENTS];
  be_vec *digit = digits;
  const be_vec *columns = be_overlap(overlapped, t);
  if (BE_BASE_LIMBS > 1) RT_OPAQUE("+r", digit);
  RT_UNROLL for (int k = 0; k < BE_BASE_LIMBS; k++) {
    held[k] = base[k];
    if (k < 8 - BE_COEFFICIENTS) BE_PIN(held[k]);
  }
  RT_UNROLL for (int j = 0; j < BE_COLUMNS; j++) {
    be_vec product[BE_COEFFICIENTS];
    if (j < 2 * BE_M - 1) {
#if BE_COEFFICIENTS > 1
      be_vec v[BE_SUMS];
      RT_UNROLL for (int l = 0; l < BE_LEAVES; l++) v[l] = columns[l * BE_LEAF_COLUMNS + j], be_collect(v, l);
      RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) product[i] = v[be_collected[i]];
#else
      product[0] = columns[j];
#endif
    }
    RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      product[i] = j < 2 * BE_M - 1 ? be_add(product[i], offset[i * BE_COLUMNS + j]) : offset[i * BE_COLUMNS + j];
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
      if (j < BE_COLUMNS - 1) low = be_take_digit(&carry[i], base, masks, j < BE_DIGITS);
      if (BE_CUT(j)) late[i] = be_add(late[i], low), low = be_take_digit(&late[i], base, masks, 0);
      if (BE_CUT(j - 1)) low = be_add(low, late[i]);
      if (j < BE_DIGITS) digit[i * BE_DIGITS + j] = low;
      else r->limb[i * BE_M + j - BE_DIGITS] = j < BE_COLUMNS - 1 ? be_sub(low, masks[1]) : low;
    }
    if (BE_BASE_LIMBS > 1) RT_FENCE();
  }
}

#else
#define BE_GROUP 4

/* Takes `count` digits from t, and adds their rows together so that each column is loaded once. */
BE_INLINE void be_reduce_rows(be_vec *t, be_vec *carry, int count) {
  const be_vec *base = be_constants(be_base), *masks = be_constants(be_masks);
  be_vec digit[BE_GROUP];
  RT_UNROLL for (int j = 0; j < BE_GROUP + BE_ZERO_LIMBS + BE_BASE_LIMBS - 1; j++) {
    if (j >= count + BE_ZERO_LIMBS + BE_BASE_LIMBS - 1) continue;
    be_vec sum = t[j];
    RT_UNROLL for (int d = 0; d < BE_GROUP; d++) {
      const int k = j - BE_ZERO_LIMBS - d;
      if (d < count && d < j && k >= 0 && k < BE_BASE_LIMBS) BE_MAC(sum, digit[d], base[k]);
    }
    if (j < count) *carry = be_add(sum, *carry), digit[j] = be_take_digit(carry, base, masks, 1);
    else t[j] = sum;
  }
}

/* Long bases, which only a single coefficient has: a loop over groups of digits. */
BE_REDUCE void be_reduce(be_row *r, const be_leaves *leaves) {
  const be_vec *offset = be_constants(be_offset), *masks = be_constants(be_masks);
  be_vec t[BE_COLUMNS], carry = _mm256_setzero_si256();
  const be_vec *columns = be_overlap(t, leaves);
  RT_UNROLL for (int j = 0; j < BE_COLUMNS; j++) t[j] = j < 2 * BE_M - 1 ? be_add(columns[j], offset[j]) : offset[j];
  RT_ROLL for (int d = 0; d + BE_GROUP <= BE_DIGITS; d += BE_GROUP) be_reduce_rows(t + d, &carry, BE_GROUP);
  if (BE_DIGITS % BE_GROUP) be_reduce_rows(t + BE_DIGITS / BE_GROUP * BE_GROUP, &carry, BE_DIGITS % BE_GROUP);
  RT_UNROLL for (int j = 0; j < BE_M; j++) {
    carry = be_add(carry, t[BE_DIGITS + j]);
    r->limb[j] = j < BE_M - 1 ? be_sub(be_take_digit(&carry, NULL, masks, 0), masks[1]) : carry;
  }
}
#endif
