/* The multiplications of a step whose columns live in memory: loops that add a group of rows in each pass. */
#define BE_GROUP 4

/* Adds column j of `count` rows x[i] * b[0..n), each one column further on. */
BE_INLINE be_vec be_add_column(be_vec sum, int j, const be_vec *x, int count, const be_vec *b, int n) {
  BE_UNROLL for (int i = 0; i < BE_GROUP; i++) {
    if (i < count && j - i > 0 && j - i <= n) sum = be_high(sum, x[i], b[j - i - 1]);
    if (i < count && j - i >= 0 && j - i < n) sum = be_low(sum, x[i], b[j - i]);
  }
  BE_PIN(sum);
  return sum;
}

/* Adds those rows to t, from column `first` on. */
BE_INLINE void be_add_rows(be_vec *t, int first, const be_vec *x, int count, const be_vec *b, int n) {
  BE_UNROLL for (int j = 0; j < BE_M + BE_GROUP; j++)
    if (j >= first && j < n + count) t[j] = be_add_column(t[j], j, x, count, b, n);
  RT_FENCE();
}

BE_INLINE void be_product_group(be_vec *t, const be_vec *x, int count, enum be_form part, const be_vec *y) {
  be_vec rows[BE_GROUP];
  BE_UNROLL for (int i = 0; i < BE_GROUP; i++) rows[i] = i < count ? be_lay(x[i], part) : be_splat(0);
  be_add_rows(t, 0, rows, count, y, BE_M);
}

BE_INLINE void be_add_leaf(be_vec *t, const be_vec *x, enum be_form part, const be_vec *y) {
  const int rest = BE_M % BE_GROUP, whole = BE_M - rest;
  RT_ROLL for (int i = 0; i < whole; i += BE_GROUP) be_product_group(t + i, x + i, BE_GROUP, part, y);
  if (rest) be_product_group(t + whole, x + whole, rest, part, y);
}

/* Finds `count` quotient digits of each coefficient, one column at a time, and then adds their rows. */
BE_INLINE void be_quotient_group(be_vec t[][BE_COLUMNS], int at, int count, be_vec base[][BE_BASE_LIMBS]) {
  be_vec digit[BE_COEFFICIENTS][BE_GROUP];
  BE_UNROLL for (int k = 0; k < BE_GROUP * BE_COEFFICIENTS; k++) {
    const int d = k / BE_COEFFICIENTS, i = k % BE_COEFFICIENTS, below = (i + BE_COEFFICIENTS - 1) % BE_COEFFICIENTS;
    if (d >= count) continue;
    be_vec column = be_add_column(t[i][at + d], d - BE_ZERO_LIMBS, digit[i], d, base[i], BE_BASE_LIMBS);
    digit[below][d] = be_quotient(column);
    if (!BE_ZERO_LIMBS) column = be_low(column, digit[below][d], base[i][0]);
    t[i][at + d + 1] = be_add(t[i][at + d + 1], be_shift(column));
  }
  BE_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++)
    be_add_rows(t[i] + at + BE_ZERO_LIMBS, count - BE_ZERO_LIMBS, digit[i], count, base[i], BE_BASE_LIMBS);
}

BE_INLINE void be_add_quotients(be_vec t[][BE_COLUMNS], be_vec base[][BE_BASE_LIMBS]) {
  const int rest = BE_DIGITS % BE_GROUP, whole = BE_DIGITS - rest;
  RT_ROLL for (int at = 0; at < whole; at += BE_GROUP) be_quotient_group(t, at, BE_GROUP, base);
  if (rest) be_quotient_group(t, whole, rest, base);
}
