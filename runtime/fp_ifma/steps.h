/* Field steps in radix 2^52. Results keep their signed, uncarried columns; operands are carried.
 * madd52 is unsigned, so each operand comes with a bias: a multiple of p that makes it positive. */
#define BE_M BE_COEFFICIENT_LIMBS
#define BE_COLUMNS (BE_DIGITS + BE_M)
#ifdef ISOGC_EMULATE
#define BE_ROWS RT_ROLL
#define BE_STEP BE_FUNCTION
#else
#define BE_ROWS BE_NATIVE_ROWS
#define BE_STEP BE_NATIVE_STEP
#endif

typedef struct { be_vec limb[BE_LIMBS]; } be_row;
typedef struct { be_vec leaf[BE_LEAVES][BE_M]; } be_factor;

/* How a slot (re, im) is laid into its two lanes for a product. */
enum be_form {
  BE_AS_IS,
  BE_TIMES_I,      /* (-im, re) */
  BE_SQUARE_LEFT,  /* (re + im, 2 re) */
  BE_SQUARE_RIGHT, /* (re - im, im) */
  BE_SPLIT_LEFT,   /* (re, re), and (im, im) in the upper half */
  BE_SPLIT_RIGHT   /* (re, im), and (-im, re) in the upper half */
};

BE_INLINE be_vec be_lay(be_vec x, enum be_form form) {
  switch (form) {
  case BE_TIMES_I: return x = be_parts(x, 0x55), be_sub_in(x, 0x55, be_splat(0), x);
  case BE_SQUARE_LEFT: return be_add(be_parts(x, 0x00), be_parts(x, 0x55));
  case BE_SQUARE_RIGHT: return be_sub_in(x, 0x55, x, be_parts(x, 0x55));
  case BE_SPLIT_LEFT: return be_parts(x, 0xf0);
  case BE_SPLIT_RIGHT: return x = be_parts(x, 0x5a), be_sub_in(x, 0x50, be_splat(0), x);
  default: return x;
  }
}

/* madd52 ignores the bits above 52, so carrying needs no mask. */
BE_INLINE void be_prepare(be_factor *f, const be_row *a, enum be_form form, const int64_t *bias) {
  RT_OPAQUE("+r", bias);
  BE_UNROLL for (int j = 0; j < BE_M; j++) {
    be_vec x[BE_LEAVES];
    BE_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      x[i] = be_lay(a->limb[i * BE_M + j], form);
      if (j == 0 || j >= BE_ZERO_LIMBS) x[i] = be_add(x[i], be_splat(bias[i * BE_M + j]));
    }
    be_spread(x);
    BE_UNROLL for (int l = 0; l < BE_LEAVES; l++) f->leaf[l][j] = j ? be_add(x[l], be_shift(f->leaf[l][j - 1])) : x[l];
  }
}

/* t[0..n] += x * b[0..n) */
BE_INLINE void be_add_row(be_vec *t, be_vec x, const be_vec *b, int n) {
  BE_UNROLL for (int j = 0; j <= n; j++) {
    be_vec sum = t[j];
    if (j < n) sum = be_low(sum, x, b[j]);
    if (j > 0) sum = be_high(sum, x, b[j - 1]);
    BE_PIN(sum);
    t[j] = sum;
  }
}

/* t = a * b, or with `rotated`, re(a) * b + im(a) * rotated: the columns of each coefficient. */
BE_INLINE void be_product(be_vec t[][BE_COLUMNS], const be_factor *a, const be_factor *b, const be_factor *rotated) {
  be_vec leaf[BE_LEAVES][2 * BE_M];
  BE_UNROLL for (int l = 0; l < BE_LEAVES; l++) {
    BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) leaf[l][j] = be_splat(0);
    BE_ROWS for (int i = 0; i < BE_M; i++)
      be_add_row(leaf[l] + i, rotated ? be_parts(a->leaf[l][i], 0x00) : a->leaf[l][i], b->leaf[l], BE_M);
    if (rotated) {
      BE_ROWS for (int i = 0; i < BE_M; i++) be_add_row(leaf[l] + i, be_parts(a->leaf[l][i], 0xff), rotated->leaf[l], BE_M);
    }
  }
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) {
    be_vec x[BE_LEAVES], y[BE_COEFFICIENTS];
    BE_UNROLL for (int l = 0; l < BE_LEAVES; l++) x[l] = leaf[l][j];
    be_collect(y, x);
    BE_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) t[i][j] = y[i];
  }
}

/* Divides by 2^(52 * BE_DIGITS). A low digit of one coefficient, times the base, goes to the coefficient below. */
BE_INLINE void be_reduce(be_row *r, be_vec t[][BE_COLUMNS]) {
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
  BE_ROWS for (int d = 0; d < BE_DIGITS; d++) {
    BE_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      be_vec digit = t[(i + 1) % BE_COEFFICIENTS][d];
      if (!BE_ZERO_LIMBS) digit = be_low(be_splat(0), digit, be_splat(BE_NEGATED_INVERSE));
      be_add_row(t[i] + d + BE_ZERO_LIMBS, digit, base[i], BE_BASE_LIMBS);
      t[i][d + 1] = be_add(t[i][d + 1], be_shift(t[i][d]));
    }
  }
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) r->limb[j] = t[j / BE_M][BE_DIGITS + j % BE_M];
}

/* r = a^2 in every slot. In all steps r may be an operand. */
BE_STEP void be_sqr(be_row *r, const be_row *a, const int64_t *bias) {
  be_factor left, right;
  be_vec t[BE_COEFFICIENTS][BE_COLUMNS];
  be_prepare(&left, a, BE_SQUARE_LEFT, bias);
  be_prepare(&right, a, BE_SQUARE_RIGHT, bias);
  be_product(t, &left, &right, NULL);
  be_reduce(r, t);
}

/* r = a * b for one row: each half of the vector does half of the products. */
BE_STEP void be_mul(be_row *r, const be_row *a, const be_row *b, const int64_t *a_bias, const int64_t *b_bias) {
  be_factor left, right;
  be_vec t[BE_COEFFICIENTS][BE_COLUMNS];
  be_prepare(&left, a, BE_SPLIT_LEFT, a_bias);
  be_prepare(&right, b, BE_SPLIT_RIGHT, b_bias);
  be_product(t, &left, &right, NULL);
  BE_UNROLL for (int j = 0; j < 2 * BE_LIMBS; j++) {
    be_vec *column = &t[j % BE_COEFFICIENTS][j / BE_COEFFICIENTS];
    *column = be_add(*column, be_permute(*column, *column, 4, 5, 6, 7, 0, 1, 2, 3));
  }
  be_reduce(r, t);
}

/* r = a * b for two joined rows. */
BE_STEP void be_mul_x2(be_row *r, const be_row *a, const be_row *b, const int64_t *a_bias, const int64_t *b_bias) {
  be_factor left, right, rotated;
  be_vec t[BE_COEFFICIENTS][BE_COLUMNS];
  be_prepare(&left, a, BE_AS_IS, a_bias);
  be_prepare(&right, b, BE_AS_IS, b_bias);
  be_prepare(&rotated, b, BE_TIMES_I, b_bias);
  be_product(t, &left, &right, &rotated);
  be_reduce(r, t);
}

/* Brings every limb but a coefficient's top one below 2^52. */
BE_STEP void be_carry(be_row *a) {
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) {
    if (j % BE_M == BE_M - 1) continue;
    a->limb[j + 1] = be_add(a->limb[j + 1], be_shift(a->limb[j]));
    a->limb[j] = be_and(a->limb[j], be_splat(((int64_t)1 << 52) - 1));
  }
}

BE_STEP void be_join(be_row *both, const be_row *a, const be_row *b) {
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) both->limb[j] = be_permute(a->limb[j], b->limb[j], 0, 1, 2, 3, 12, 13, 14, 15);
}

BE_STEP void be_split(be_row *a, be_row *b, const be_row *both) {
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) {
    const be_vec x = both->limb[j];
    a->limb[j] = be_permute(x, x, 0, 1, 2, 3, 0, 1, 2, 3);
    b->limb[j] = be_permute(x, x, 4, 5, 6, 7, 4, 5, 6, 7);
  }
}
