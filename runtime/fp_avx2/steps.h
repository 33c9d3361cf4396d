/* Field steps on signed limbs. Karatsuba's sums wrap in 64 bits, so only the true columns must fit.
 * A factor carries a second limb in the high half of each lane, so one addition sums both. */
typedef struct { be_vec leaf[BE_LEAVES][BE_LEAF_LIMBS]; } be_factor;

enum be_form {
  BE_LEFT,  /* (re, re), and above them (-im, im) */
  BE_RIGHT, /* (re, im), and above them (im, re) */
  BE_SQUARE /* (re + im, 2 re), and above them (re - im, im) */
};

BE_INLINE be_vec be_lay(be_vec x, enum be_form form) {
  const be_vec flip_second = _mm256_setr_epi32(1, -1, 1, 1, 1, -1, 1, 1);
  const be_vec square_signs = _mm256_setr_epi32(1, -1, 1, 0, 1, -1, 1, 0);
  if (form == BE_LEFT) return _mm256_sign_epi32(_mm256_shuffle_epi32(x, 0x88), flip_second);
  if (form == BE_RIGHT) return _mm256_shuffle_epi32(x, 0x28);
  return _mm256_add_epi32(_mm256_shuffle_epi32(x, 0x80), _mm256_sign_epi32(_mm256_shuffle_epi32(x, 0x0a), square_signs));
}

BE_INLINE void be_prepare(be_factor *f, const be_row *a, enum be_form form) {
  BE_LEAF_LOOP for (int j = 0; j < BE_LEAF_LIMBS; j++) {
    be_vec x[BE_LEAVES];
    RT_UNROLL for (int i = 0; i < BE_BLOCKS; i++) x[i] = be_lay(a->limb[i * BE_LEAF_LIMBS + j], form);
    RT_UNROLL for (int l = BE_BLOCKS; l < BE_LEAVES; l++) x[l] = _mm256_add_epi32(x[be_halves[l][0]], x[be_halves[l][1]]);
    RT_UNROLL for (int l = 0; l < BE_LEAVES; l++) f->leaf[l][j] = x[l];
  }
}

/* t = a * b, or t += a * b, column by column. */
BE_INLINE void be_leaf(be_vec *t, const be_vec *a, int a_upper, const be_vec *b, int b_upper, int adds) {
  be_vec x[BE_LEAF_LIMBS], y[BE_LEAF_LIMBS];
  RT_UNROLL for (int j = 0; j < BE_LEAF_COLUMNS - 1; j++) {
    if (j < BE_LEAF_LIMBS) {
      x[j] = a_upper ? be_upper(a[j]) : a[j], y[j] = b_upper ? be_upper(b[j]) : b[j];
      BE_PIN(y[j]);
      if (BE_LEAF_LIMBS < 8) BE_PIN(x[j]);
    }
    const int first = j < BE_LEAF_LIMBS ? 0 : j - BE_LEAF_LIMBS + 1;
    be_vec sum = be_times(x[first], y[j - first]);
    if (adds) sum = be_add(sum, t[j]);
    BE_PIN(sum);
    RT_UNROLL for (int i = 1; i < BE_LEAF_LIMBS; i++)
      if (i > first && i <= j) BE_MAC(sum, x[i], y[j - i]);
    t[j] = sum;
  }
  if (BE_POSITIONAL_LEAVES && !adds) t[BE_LEAF_COLUMNS - 1] = _mm256_setzero_si256();
}

/* r = a^2 in both slots. In all steps r may be an operand. */
BE_FUNCTION void be_sqr(be_row *r, const be_row *a) {
  be_factor both;
  be_leaves t;
  be_prepare(&both, a, BE_SQUARE);
  BE_LEAF_LOOP for (int l = 0; l < BE_LEAVES; l++) be_leaf(t.leaf[l], both.leaf[l], 0, both.leaf[l], 1, 0);
  be_reduce(r, &t);
}

/* r = a * b in both slots. */
BE_FUNCTION void be_mul(be_row *r, const be_row *a, const be_row *b) {
  be_factor left, right;
  be_leaves t;
  be_prepare(&left, a, BE_LEFT);
  be_prepare(&right, b, BE_RIGHT);
  BE_LEAF_LOOP for (int l = 0; l < BE_LEAVES; l++) {
    be_leaf(t.leaf[l], left.leaf[l], 0, right.leaf[l], 0, 0);
    __asm__ volatile("" ::: "memory"); /* the second product needs all the registers */
    be_leaf(t.leaf[l], left.leaf[l], 1, right.leaf[l], 1, 1);
  }
  be_reduce(r, &t);
}

/* Centres every limb but a coefficient's top one. */
BE_FUNCTION void be_carry(be_row *a) {
  RT_UNROLL for (int j = 0; j < BE_LIMBS; j++) {
    if (j % BE_M == BE_M - 1) continue;
    const be_vec carry = _mm256_srai_epi32(be_add(a->limb[j], be_constants(be_masks)[1]), BE_RADIX);
    a->limb[j] = be_sub(a->limb[j], _mm256_slli_epi32(carry, BE_RADIX));
    a->limb[j + 1] = be_add(a->limb[j + 1], carry);
  }
}
