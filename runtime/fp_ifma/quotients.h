/* Montgomery's reduction, digit by digit, by the nonzero limbs of each coefficient's base. */

/* A batch recombines the leaves only now, so that an element of Fp2 or a sum does it once. */
BE_INLINE void be_coefficient_columns(be_vec t[][BE_COLUMNS], const be_unreduced *product) {
  be_vec v[BE_SUMS];
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) {
    BE_UNROLL for (int l = 0; l < BE_LEAVES * BE_BATCHED; l++) v[l] = product->column[l][j], be_collect(v, l);
    BE_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) t[i][j] = BE_BATCHED ? v[be_collected[i]] : product->column[i][j];
  }
}

/* Divides by 2^(52 * BE_DIGITS). A low digit of one coefficient, times the base, goes to the coefficient below. */
BE_INLINE void be_reduce_columns(be_vec *r, const be_unreduced *product, RT_UNUSED int split) {
  be_vec t[BE_COEFFICIENTS][BE_COLUMNS];
  be_coefficient_columns(t, product);
  const int64_t(*bases)[BE_BASE_LIMBS] = be_base, (*offsets)[BE_COLUMNS] = be_offset;
  RT_OPAQUE("+r", bases);
  RT_OPAQUE("+r", offsets);
  be_vec base[BE_COEFFICIENTS][BE_BASE_LIMBS];
  BE_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
    BE_UNROLL for (int j = 0; j < BE_BASE_LIMBS; j++) base[i][j] = be_splat(bases[i < BE_COEFFICIENTS - 1 ? 0 : i][j]);
    BE_UNROLL for (int j = BE_DIGITS - 1; j < BE_COLUMNS; j++) {
      if (j >= 2 * BE_M) t[i][j] = be_splat(offsets[i][j]);
      else if (be_offset[i][j]) t[i][j] = be_add(t[i][j], be_splat(offsets[i][j]));
    }
  }
  be_add_quotients(t, base);
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) r[j] = t[j / BE_M][BE_DIGITS + j % BE_M];
}
