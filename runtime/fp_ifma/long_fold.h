/* Reduces a long product. Its low columns are folded down, each times a power of 2^-50 mod p, and a few of
 * Montgomery's digits finish. Winograd's identity halves the multiplications:
 *   x0 c0 + x1 c1 = (x0 + c1) (x1 + c0) - x0 x1 - c0 c1,
 * where x0 x1 serves every column, and c0 c1 is part of the offset.
 *
 * An odd digit takes the constant of the digit below it, and lands one column higher. In a split step the upper
 * half of the lanes has the odd digits. */
#define BE_QUOTIENTS (BE_DIGITS - BE_FOLDED)
#define BE_FOLD_BAND 7
#define BE_FOLD_WIDTH (BE_QUOTIENTS + BE_M + 1) /* a constant's limbs, from limb -1 on */

typedef struct {
  const be_vec *t;
  int split;
  be_vec *digits, *quotients;
  be_column start;       /* minus the sum of all x0 x1 */
  be_vec spilt, shares;  /* of the last column: its high half, and what the lanes had of it */
} be_folding;

/* Column j of the product, and in a split step columns j and j + 1. */
BE_INLINE be_vec be_low_columns(const be_folding *f, int j) {
  const be_vec column = j < 0 ? be_splat(0) : f->t[j];
  return f->split > 1 ? be_lower_halves(column, f->t[j + 1]) : column;
}

BE_INLINE void be_cut_digits(be_folding *f) {
  const int count = 4 / f->split;
  be_column products[2] = {{be_splat(0), be_splat(0)}, {be_splat(0), be_splat(0)}};
  BE_OVER_LIMBS for (int four = 0; four < BE_FOLDED / 4; four++) {
    be_vec *x = f->digits + four * count;
    BE_UNROLL for (int n = 0; n < 4; n++) {
      const int j = 4 * four + n * f->split;
      if (n >= count) continue;
      x[n] = be_add(be_low_digit(be_low_columns(f, j)), be_splat(BE_DIGIT_LIFT));
      x[n] = be_add(x[n], be_shift(be_low_columns(f, j - 1)));
    }
    be_accumulate(&products[0], x[0], x[count / 2]);
    if (f->split == 1) be_accumulate(&products[1], x[1], x[3]);
  }
  f->start.low = be_sub(be_sub(be_splat(0), products[0].low), products[1].low);
  f->start.high = be_sub(be_sub(be_splat(0), products[0].high), products[1].high);
}

/* Columns first to first + count - 1 of the digits times their constants. */
BE_INLINE void be_fold_band(be_column *columns, const be_folding *f, int first, int count) {
  const int sets = 2 / f->split;
  const int64_t *c = be_unknown(be_fold) + 2 * (first + 1);
  const be_vec *x = f->digits;
  be_vec digits[4];
  BE_UNROLL for (int k = 0; k < BE_FOLD_BAND; k++) columns[k] = f->start;
  RT_ROLL for (int four = 0; four < BE_FOLDED / 4; four++, x += 2 * sets, c += 2 * BE_FOLD_WIDTH) {
    BE_UNROLL for (int n = 0; n < 4; n++)
      if (n < 2 * sets) digits[n] = be_held(x[n]);
    BE_UNROLL for (int k = -1; k < BE_FOLD_BAND; k++) {
      if (k >= count || k + sets < 1) continue;
      be_vec c0 = be_splat(c[2 * k]), c1 = be_splat(c[2 * k + 1]);
      if (sets > 1) c0 = be_held(c0), c1 = be_held(c1);
      BE_UNROLL for (int odd = 0; odd < 2; odd++)
        if (odd < sets && k + odd >= 0 && k + odd < count)
          be_accumulate(&columns[k + odd], be_add(digits[odd], c1), be_add(digits[sets + odd], c0));
    }
  }
}

BE_INLINE void be_add_quotients(be_column *column, const be_folding *f, int k) {
  const int64_t *p = be_unknown(be_modulus) + BE_QUOTIENTS;
  BE_UNROLL for (int d = 0; d < BE_QUOTIENTS; d++)
    if (d % f->split == 0) be_accumulate(column, f->quotients[d], be_splat(p[k - d]));
}

/* Column k in full, with what the product has there. Columns come in order. */
BE_INLINE be_vec be_whole_column(be_folding *f, be_column column, int k, int is_low) {
  const int j = BE_FOLDED + k, inside = BE_DIGITS == BE_M || j < 2 * BE_M;
  const be_vec shares = be_add(column.low, f->spilt);
  be_vec sum = f->split > 1 ? be_blend(0x0f, shares, f->shares) : shares;
  f->spilt = be_scale_high(column.high), f->shares = shares;
  if (inside && f->split == 1) sum = be_add(sum, f->t[j]);
  else if (inside) sum = be_add_in(sum, is_low ? 0x0f : 0xf0, f->t[is_low ? j : 2 * BE_M - 1 - j]);
  return be_merged(sum, f->split);
}

/* Finds the quotient digits, and returns what the columns that they clear carry. */
BE_INLINE be_vec be_clear_columns(be_folding *f) {
  const int64_t *p = be_unknown(be_modulus) + BE_QUOTIENTS;
  be_column columns[BE_FOLD_BAND];
  be_vec *q = f->quotients, carry = be_shift(f->t[BE_FOLDED - 1]), spilt = be_splat(0);
  if (f->split > 1) carry = be_lower_halves(carry, carry);
  be_fold_band(columns, f, 0, BE_QUOTIENTS);
  BE_UNROLL for (int k = 0; k < BE_QUOTIENTS; k++) {
    be_column column = {be_add(be_whole_column(f, columns[k], k, BE_FOLDED + k < BE_M), be_add(carry, spilt)), be_splat(0)};
    BE_UNROLL for (int d = 0; d < BE_QUOTIENTS; d++)
      if (d < k) be_accumulate(&column, q[d], be_splat(p[k - d]));
    q[k] = be_low_digit(be_low(be_splat(0), column.low, be_splat(BE_NEGATED_INVERSE)));
    be_accumulate(&column, q[k], be_splat(p[0]));
    carry = be_shift(column.low), spilt = be_scale_high(column.high);
  }
  BE_UNROLL for (int d = 0; d < BE_QUOTIENTS; d += 2)
    if (f->split > 1) q[d] = be_blend(0x0f, q[d], d + 1 < BE_QUOTIENTS ? q[d + 1] : be_splat(0));
  /* Again with the quotients, for what the last two columns leave to the next. */
  BE_UNROLL for (int k = BE_QUOTIENTS - 2; k < BE_QUOTIENTS; k++) {
    be_add_quotients(&columns[k], f, k);
    be_whole_column(f, columns[k], k, BE_FOLDED + k < BE_M);
  }
  return carry;
}

BE_INLINE void be_result_band(be_vec *r, be_folding *f, int first, int count) {
  const int64_t *offset = be_unknown(be_offset);
  be_column columns[BE_FOLD_BAND];
  be_fold_band(columns, f, BE_QUOTIENTS + first, count);
  BE_UNROLL for (int k = 0; k < BE_FOLD_BAND; k++) {
    if (k >= count) continue;
    be_add_quotients(&columns[k], f, BE_QUOTIENTS + first + k);
    r[first + k] = be_add(be_whole_column(f, columns[k], BE_QUOTIENTS + first + k, 0), be_splat(offset[first + k]));
  }
}

BE_INLINE void be_fold_down(be_vec *r, const be_vec *t, int split) {
  const int rest = BE_M % BE_FOLD_BAND;
  be_vec digits[BE_FOLDED], quotients[BE_QUOTIENTS];
  be_folding f = {t, split, digits, quotients, {be_splat(0), be_splat(0)}, be_splat(0), be_splat(0)};
  be_cut_digits(&f);
  const be_vec carry = be_clear_columns(&f);
  RT_ROLL for (int first = 0; first < BE_M - rest; first += BE_FOLD_BAND) be_result_band(r, &f, first, BE_FOLD_BAND);
  if (rest) be_result_band(r, &f, BE_M - rest, rest);
  r[0] = be_add(r[0], carry);
}

BE_FUNCTION void be_fold_whole(be_vec *r, const be_vec *t) { be_fold_down(r, t, 1); }
BE_FUNCTION void be_fold_split(be_vec *r, const be_vec *t) { be_fold_down(r, t, 2); }

/* Divides by 2^(50 * BE_DIGITS). */
BE_INLINE void be_reduce_columns(be_vec *r, const be_unreduced *t, int split) {
  if (split > 1) be_fold_split(r, t->column[0]);
  else be_fold_whole(r, t->column[0]);
}
