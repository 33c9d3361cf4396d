/* Integers that fit the registers, for primes of no special form. Montgomery's quotient digits would wait for
 * each other, so all low columns but one are folded down at once, each times its own power of 2^-52 mod p.
 *
 * A split step gives group g of the lanes limbs g, g + split, ... of one factor. Its part of t[j] then belongs
 * to column j + g. */
#define BE_FOLDED (BE_DIGITS - 1)

/* madd52 ignores the bits above 52, so carrying needs no mask. */
BE_INLINE void be_carried_limbs(be_vec *x, be_operand a) {
  const int64_t *bias = be_unknown(a.bias);
  BE_UNROLL for (int j = 0; j < BE_M; j++) {
    x[j] = be_add(a.limb[j], be_splat(bias[j]));
    if (j) x[j] = be_add(x[j], be_shift(x[j - 1]));
  }
}

/* The first group of each of the limbs x[i], x[i + step], ..., in a group each. */
BE_INLINE be_vec be_dealt(const be_vec *x, int i, int step, int split) {
  be_vec limb[4];
  BE_UNROLL for (int g = 0; g < 4; g++) limb[g] = g < split && i + g * step < BE_M ? x[i + g * step] : be_splat(0);
  if (split < 4) return split == 1 ? limb[0] : be_lower_halves(limb[0], limb[1]);
  const be_vec lower = be_permute(limb[0], limb[1], 0, 1, 8, 9, 0, 1, 8, 9);
  return step ? be_blend(0x0f, lower, be_permute(limb[2], limb[3], 0, 1, 8, 9, 0, 1, 8, 9)) : lower;
}

/* t[first..stop] += x * y[first..stop). Taking all the low halves first spaces out the uses of each column. */
BE_INLINE void be_add_run(be_vec *t, be_vec x, const be_vec *y, int first, int stop) {
  BE_UNROLL for (int k = 0; k < 2 * BE_M; k++) {
    const int high = k / BE_M, j = k % BE_M;
    if (j < first || j >= stop) continue;
    be_vec sum = high ? be_high(t[j + 1], x, y[j]) : be_low(t[j], x, y[j]);
    BE_PIN(sum);
    t[j + high] = sum;
  }
}

BE_INLINE void be_square_limbs(be_vec *t, const be_vec *x, int split) {
  be_vec rows[BE_M], y[BE_M];
  BE_UNROLL for (int i = 0; i < BE_M; i++) y[i] = be_dealt(x, i, 0, split);
  BE_UNROLL for (int i = 0; i < BE_M; i++) {
    if (i % split) continue;
    rows[i] = be_dealt(x, i, 1, split);
    be_add_run(t + i, rows[i], y, i + split, BE_M);
    /* No later row reaches these columns. */
    BE_UNROLL for (int j = 0; j < 8; j++)
      if (j < 2 * split && 2 * i + j < 2 * BE_M) t[2 * i + j] = be_add(t[2 * i + j], t[2 * i + j]);
    be_add_run(t + i, rows[i], y, i, i + split);
  }
}

/* t = a * b, or t += a * b if it `adds`. */
BE_INLINE void be_multiply_limbs(be_unreduced *product, int adds, enum be_kind kind, int split, be_operand a, be_operand b) {
  be_vec x[BE_M], y[BE_M], t[2 * BE_M];
  be_carried_limbs(x, a);
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) t[j] = adds ? product->column[0][j] : be_splat(0);
  if (kind == BE_PLAIN_SQUARE) {
    be_square_limbs(t, x, split);
  } else {
    be_carried_limbs(y, b);
    BE_UNROLL for (int i = 0; i < BE_M; i++)
      if (i % split == 0) be_add_run(t + i, be_dealt(x, i, 1, split), y, 0, BE_M);
  }
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) product->column[0][j] = t[j];
}

/* Every group's share of column j. */
BE_INLINE be_vec be_shares(const be_unreduced *t, int j, int split) {
  be_vec shares = j < 2 * BE_M ? t->column[0][j] : be_splat(0);
  BE_UNROLL for (int g = 1; g < 4; g++)
    if (g < split && j < 2 * BE_M) shares = be_blend(BE_LANE_GROUP(g, split), j < g ? be_splat(0) : t->column[0][j - g], shares);
  return shares;
}

/* Limb j of what this row of digits is multiplied by. */
BE_INLINE be_vec be_fold_limb(const int64_t *table, int row, int j, int split) {
  return split == 1 ? be_splat(table[row * BE_M + j]) : be_vector_at(table + 8 * (row * BE_M + j));
}

/* Divides by 2^(52 * BE_DIGITS). The one quotient digit joins the last row of digits, and its constant is p. */
BE_INLINE void be_reduce_columns(be_vec *r, be_unreduced *t, int split) {
  const int64_t *table = be_unknown(split == 1 ? be_fold : split == 2 ? be_fold_by_2 : be_fold_by_4), *offset = be_unknown(be_offset);
  const int last = BE_FOLDED / split;
  be_vec rows[BE_DIGITS], sum[BE_M + 1], carry = be_splat(0), lowest = be_shares(t, BE_FOLDED, split);
  BE_UNROLL for (int j = 0; j < BE_FOLDED; j++) {
    const int row = j / split;
    be_vec digit = be_merged(be_shares(t, j, split), split);
    if (j) digit = be_add(digit, carry);
    carry = be_shift(digit);
    if (BE_NEGATED_ROWS >> j & 1) digit = be_sub(be_splat(-1), digit);
    if (j % split) rows[row] = be_blend(BE_LANE_GROUP(j % split, split), digit, rows[row]);
    else rows[row] = row < last ? digit : be_keep(BE_LANE_GROUP(0, split), digit);
    if ((j + 1) % split == 0 || j + 1 == BE_FOLDED) lowest = be_low(lowest, rows[row], be_fold_limb(table, row, 0, split));
  }
  lowest = be_add(be_merged(lowest, split), carry);
  const be_vec quotient = be_low(be_splat(0), lowest, be_splat(BE_NEGATED_INVERSE));
  rows[last] = BE_FOLDED % split ? be_blend(BE_LANE_GROUP(BE_FOLDED % split, split), quotient, rows[last]) : quotient;
  BE_UNROLL for (int j = 0; j < BE_M; j++)
    sum[j + 1] = be_add_in(be_shares(t, BE_DIGITS + j, split), BE_LANE_GROUP(0, split), be_splat(offset[j]));
  BE_UNROLL for (int row = 0; row < BE_DIGITS; row++) {
    be_vec limbs[BE_M];
    if (row > last) continue;
    BE_UNROLL for (int j = 0; j < BE_M; j++) limbs[j] = be_fold_limb(table, row, j, split);
    sum[1] = be_high(sum[1], rows[row], limbs[0]);
    be_add_run(sum, rows[row], limbs, 1, BE_M);
  }
  BE_UNROLL for (int j = 0; j < BE_M; j++) r[j] = be_merged(sum[j + 1], split);
  r[0] = be_add(r[0], be_shift(be_add(lowest, be_splat(((int64_t)1 << 52) - 1)))); /* the quotient rounds it up */
}
