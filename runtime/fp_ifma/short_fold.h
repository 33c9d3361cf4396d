/* Integers that fit the registers, for primes of no special form. Montgomery's quotient digits would wait for
 * each other, so all low columns but one are folded down at once, each times its own power of 2^-52 mod p.
 *
 * A split step gives the lower half of the lanes the even limbs of one factor, and the upper half the odd ones.
 * The upper half of t[j] then belongs to column j + 1. */
#define BE_FOLDED (BE_DIGITS - 1)

/* madd52 ignores the bits above 52, so carrying needs no mask. */
BE_INLINE void be_carry_limb(be_vec *x, be_operand a, int j) {
  x[j] = be_add(a.limb[j], be_splat(a.bias[j]));
  if (j) x[j] = be_add(be_held(x[j]), be_shift(x[j - 1]));
}

/* Limb i, and in a split step limb i + step in the upper half. */
BE_INLINE be_vec be_dealt(const be_vec *x, int i, int step, int split) {
  return split == 1 ? x[i] : be_lower_halves(x[i], i + step < BE_M ? x[i + step] : be_splat(0));
}

/* One half of x * y, into t[0] or t[1]. */
BE_INLINE void be_add_half(be_vec *t, int high, be_vec x, be_vec y) {
  be_vec sum = high ? be_high(t[1], x, y) : be_low(t[0], x, y);
  BE_IN_ORDER(sum);
  t[high] = sum;
}

/* product = a * b, plus any addend. The carries deliver one limb after another, so each turn multiplies
 * what its limb makes possible. A square takes each product off the diagonal once, and doubles it. */
BE_INLINE void be_multiply_limbs(be_unreduced *product, const be_unreduced *addend, enum be_kind kind, int split,
                                 be_operand a, be_operand b) {
  const int square = kind == BE_PLAIN_SQUARE;
  be_vec x[BE_M], y[BE_M], rows[BE_M], t[2 * BE_M];
  a.bias = be_unknown(a.bias), b.bias = be_unknown(b.bias);
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) t[j] = addend ? addend->column[0][j] : be_splat(0);
  BE_UNROLL for (int j = 0; j < BE_M; j++) {
    const int row = j - j % split, row_is_whole = j == row + split - 1 || j == BE_M - 1;
    be_carry_limb(x, a, j);
    if (square) y[j] = be_dealt(x, j, 0, split);
    else be_carry_limb(y, b, j);
    if (row_is_whole) rows[row] = be_dealt(x, row, 1, split);
    BE_UNROLL for (int n = 0; n < 2 * BE_M; n++) {
      const int i = n % BE_M;
      if (i < row && i % split == 0) be_add_half(t + i + j, n / BE_M, rows[i], y[j]);
    }
    BE_UNROLL for (int n = 0; n < 2 * BE_M; n++)
      if (!square && row_is_whole && n % BE_M <= j) be_add_half(t + row + n % BE_M, n / BE_M, rows[row], y[n % BE_M]);
  }
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++)
    if (square) t[j] = be_add(t[j], t[j]);
  BE_UNROLL for (int n = 0; n < 2 * BE_M; n++) {
    const int j = n / 2, row = j - j % split;
    if (square) be_add_half(t + row + j, n % 2, rows[row], y[j]);
  }
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) product->column[0][j] = t[j];
}

/* Each half's share of column j. */
BE_INLINE be_vec be_shares(const be_unreduced *t, int j, int split) {
  if (j >= 2 * BE_M) return be_splat(0);
  return split == 1 ? t->column[0][j] : be_blend(0x0f, t->column[0][j], j ? t->column[0][j - 1] : be_splat(0));
}

/* Limb j of what this row of digits is multiplied by. */
BE_INLINE be_vec be_fold_limb(const int64_t *table, int row, int j, int split) {
  return split == 1 ? be_splat(table[row * BE_M + j]) : be_vector_at(table + 8 * (row * BE_M + j));
}

BE_INLINE be_vec be_digit_row(const be_vec *digits, int row, int split) {
  return split == 1 || 2 * row == BE_FOLDED ? digits[row * split] : be_blend(0x0f, digits[2 * row], digits[2 * row + 1]);
}

/* Divides by 2^(52 * BE_DIGITS). The one quotient digit joins the last row of digits, and its constant is p.
 * A split step finishes its low limbs first, since the next step's carries start from them. */
BE_INLINE void be_reduce_columns(be_vec *r, const be_unreduced *t, int split) {
  const int64_t *whole = be_unknown(be_fold), *offset = be_unknown(be_offset);
  const int64_t *table = split == 1 ? whole : be_unknown(be_split_fold);
  const int last = BE_FOLDED / split, band = split > 1 ? (BE_M + 1) / 2 : BE_M;
  be_vec digits[BE_DIGITS], rows[BE_DIGITS], sum[BE_M + 1], carry = be_splat(0), lowest = be_splat(0);
  BE_UNROLL for (int j = 0; j < BE_DIGITS; j++) {
    digits[j] = be_merged(be_shares(t, j, split), split);
    if (j) digits[j] = be_add(be_held(digits[j]), carry);
    if (j == BE_FOLDED) continue;
    carry = be_shift(digits[j]);
    if (BE_NEGATED_ROWS >> j & 1) digits[j] = be_sub(be_splat(-1), digits[j]);
    lowest = be_low(lowest, digits[j], be_splat(whole[j * BE_M]));
  }
  lowest = be_add(lowest, be_held(digits[BE_FOLDED]));
  digits[BE_FOLDED] = be_low(be_splat(0), lowest, be_splat(BE_NEGATED_INVERSE));
  carry = be_held(be_shift(be_add(lowest, be_splat(((int64_t)1 << 52) - 1)))); /* the quotient rounds it up */
  BE_UNROLL for (int row = 0; row < BE_DIGITS; row++)
    if (row <= last) rows[row] = be_digit_row(digits, row, split);
  BE_UNROLL for (int first = 0; first < BE_M; first++) {
    if (first % band) continue;
    BE_UNROLL for (int j = 0; j < BE_M; j++)
      if (j / band == first / band)
        sum[j + 1] = be_add_in(be_shares(t, BE_DIGITS + j, split), split > 1 ? 0x0f : 0xff, be_splat(offset[j]));
    BE_UNROLL for (int row = 0; row < BE_DIGITS; row++) {
      BE_UNROLL for (int n = 1; n < 2 * BE_M; n++) {
        const int high = n / BE_M, j = n % BE_M;
        if (row <= last && (j + high - 1) / band == first / band)
          be_add_half(sum + j, high, rows[row], be_fold_limb(table, row, j, split));
      }
    }
    BE_UNROLL for (int j = 0; j < BE_M; j++)
      if (j / band == first / band) r[j] = j ? be_merged(sum[j + 1], split) : be_add(be_merged(sum[1], split), carry);
  }
}
