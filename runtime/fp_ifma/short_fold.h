/* Reduction of short integers by primes of no special form. Montgomery's quotient digits would wait for each
 * other, so all low columns but one are folded down at once, each times its own power of 2^-52 mod p. */
#define BE_FOLDED (BE_DIGITS - 1)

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
