/* Field steps in radix 2^52. Results keep their signed, uncarried columns; operands are carried.
 * madd52 is unsigned, so each operand comes with a bias: a multiple of p that makes it positive. */
#if defined(ISOGC_EMULATE) || !BE_INLINED
#define BE_STEP BE_FUNCTION
#define BE_EACH_LIMB(j) RT_ROLL for (int j = 0; j < BE_LIMBS; j++)
#else
#define BE_STEP BE_INLINE
#define BE_EACH_LIMB(j) RT_UNROLL for (int j = 0; j < BE_LIMBS; j++)
#endif

typedef struct { be_vec limb[BE_LIMBS]; } be_row;

/* Cuts limb j to 52 bits, unless it is a coefficient's top one, and adds what the limb below it carried. */
BE_INLINE be_vec be_carry(be_vec x, be_vec *carry, int j) {
  const be_vec below = *carry;
  const int top = j % BE_M == BE_M - 1;
  *carry = top ? be_splat(0) : be_shift(x);
  return be_add(top ? x : be_and(x, be_splat(((int64_t)1 << 52) - 1)), below);
}

/* Makes f the factor whose limb j is the expression `limb_j`, carried first if `carried`. Steps lay it out. */
typedef be_row be_factor;
#define BE_FACTOR(f, form, carried, limb_j)               \
  do {                                                    \
    be_vec carry = be_splat(0);                           \
    BE_EACH_LIMB(j) {                                     \
      const be_vec x = limb_j;                            \
      f.limb[j] = carried ? be_carry(x, &carry, j) : x;   \
    }                                                     \
  } while (0)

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

/* One side of a product: the operand, and its leaves before they are carried. */
typedef struct { const be_row *row; const int64_t *bias; be_vec leaf[BE_LEAVES][BE_M]; } be_side;

BE_INLINE void be_start(be_side *f, const be_row *row, const int64_t *bias) {
  RT_OPAQUE("+r", bias);
  f->row = row, f->bias = bias;
}

/* x = the carried limbs of leaf l. madd52 ignores the bits above 52, so carrying needs no mask. */
BE_INLINE void be_leaf_limbs(be_vec *x, be_side *f, enum be_form form, int l) {
  BE_UNROLL for (int j = 0; j < BE_M; j++) {
    be_vec limb;
    if (l < BE_COEFFICIENTS) {
      limb = be_lay(f->row->limb[l * BE_M + j], form);
      if (j == 0 || j >= BE_ZERO_LIMBS) limb = be_add(limb, be_splat(f->bias[l * BE_M + j]));
    } else {
      limb = be_add(f->leaf[be_halves[l][0]][j], f->leaf[be_halves[l][1]][j]);
    }
    f->leaf[l][j] = limb;
    x[j] = j ? be_add(limb, be_shift(x[j - 1])) : limb;
  }
}

enum be_kind { BE_SQUARE, BE_ONE_ROW, BE_TWO_ROWS };

/* t = the columns of each coefficient of a * b. It goes leaf by leaf, so that sums overlap with products. */
BE_INLINE void be_columns(be_vec t[][BE_COLUMNS], enum be_kind kind, const be_row *a, const int64_t *a_bias,
                          const be_row *b, const int64_t *b_bias) {
  be_side left, right, rotated;
  be_vec v[2 * BE_M][BE_SUMS];
  be_start(&left, a, a_bias), be_start(&right, b, b_bias), be_start(&rotated, b, b_bias);
  BE_UNROLL for (int l = 0; l < BE_LEAVES; l++) {
    be_vec x[BE_M], y[BE_M], leaf[2 * BE_M];
    be_leaf_limbs(x, &left, kind == BE_SQUARE ? BE_SQUARE_LEFT : kind == BE_ONE_ROW ? BE_SPLIT_LEFT : BE_AS_IS, l);
    be_leaf_limbs(y, &right, kind == BE_SQUARE ? BE_SQUARE_RIGHT : kind == BE_ONE_ROW ? BE_SPLIT_RIGHT : BE_AS_IS, l);
    BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) leaf[j] = be_splat(0);
    be_add_product(leaf, x, kind == BE_TWO_ROWS ? BE_REAL : BE_BOTH, y);
    if (kind == BE_TWO_ROWS) {
      be_leaf_limbs(y, &rotated, BE_TIMES_I, l);
      be_add_product(leaf, x, BE_IMAGINARY, y);
    }
    BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) v[j][l] = leaf[j], be_collect(v[j], l);
  }
  BE_UNROLL for (int j = 0; j < 2 * BE_LIMBS; j++) {
    const be_vec column = v[j / BE_COEFFICIENTS][be_collected[j % BE_COEFFICIENTS]];
    t[j % BE_COEFFICIENTS][j / BE_COEFFICIENTS] =
        kind == BE_ONE_ROW ? be_add(column, be_permute(column, column, 4, 5, 6, 7, 0, 1, 2, 3)) : column;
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
  be_add_quotients(t, base);
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) r->limb[j] = t[j / BE_M][BE_DIGITS + j % BE_M];
}

/* r = a^2 in every slot. In all steps r may be an operand. */
BE_STEP void be_sqr(be_row *r, const be_row *a, const int64_t *bias) {
  be_vec t[BE_COEFFICIENTS][BE_COLUMNS];
  be_columns(t, BE_SQUARE, a, bias, a, bias);
  be_reduce(r, t);
}

#define be_sqr_x2 be_sqr

/* r = a * b for one row: each half of the vector does half of the products. */
BE_STEP void be_mul(be_row *r, const be_row *a, const be_row *b, const int64_t *a_bias, const int64_t *b_bias) {
  be_vec t[BE_COEFFICIENTS][BE_COLUMNS];
  be_columns(t, BE_ONE_ROW, a, a_bias, b, b_bias);
  be_reduce(r, t);
}

/* r = a * b for two joined rows. */
BE_STEP void be_mul_x2(be_row *r, const be_row *a, const be_row *b, const int64_t *a_bias, const int64_t *b_bias) {
  be_vec t[BE_COEFFICIENTS][BE_COLUMNS];
  be_columns(t, BE_TWO_ROWS, a, a_bias, b, b_bias);
  be_reduce(r, t);
}

/* Between cores a row travels without its repeated half. */
typedef struct { _Alignas(64) uint64_t lane[BE_LIMBS][4]; } be_box;

BE_FUNCTION void be_send(be_box *box, const be_row *a) {
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) memcpy(box->lane[j], &a->limb[j], sizeof box->lane[j]);
}

BE_FUNCTION void be_receive(be_row *a, const be_box *box) {
  BE_UNROLL for (int j = 0; j < BE_LIMBS; j++) a->limb[j] = be_twice(box->lane[j]);
}
