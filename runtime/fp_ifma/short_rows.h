/* The multiplications of a step whose columns fit in registers, as one run of code. */

/* t[0..n] += x * b[0..n). Taking all the low halves first spaces out the uses of each column. */
BE_INLINE void be_add_row(be_vec *t, be_vec x, const be_vec *b, int n) {
  BE_UNROLL for (int k = 0; k < 2 * BE_M; k++) {
    if (k >= 2 * n) continue;
    const int high = k / n, j = k % n;
    be_vec sum = high ? be_high(t[j + 1], x, b[j]) : be_low(t[j], x, b[j]);
    BE_PIN(sum);
    t[j + high] = sum;
  }
}

BE_INLINE void be_add_leaf(be_vec *t, const be_vec *x, enum be_form part, const be_vec *y) {
  BE_UNROLL for (int i = 0; i < BE_M; i++) be_add_row(t + i, be_lay(x[i], part), y, BE_M);
}

BE_INLINE void be_add_quotients(be_vec t[][BE_COLUMNS], be_vec base[][BE_BASE_LIMBS]) {
  BE_UNROLL for (int d = 0; d < BE_DIGITS; d++) {
    BE_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      be_add_row(t[i] + d + BE_ZERO_LIMBS, be_quotient(t[(i + 1) % BE_COEFFICIENTS][d]), base[i], BE_BASE_LIMBS);
      t[i][d + 1] = be_add(t[i][d + 1], be_shift(t[i][d]));
    }
  }
}
