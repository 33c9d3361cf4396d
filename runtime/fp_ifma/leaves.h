/* Products by Karatsuba's method on an element's coefficients. */

/* One side of a product: the operand, and its leaves before they are carried. */
typedef struct { be_operand operand; be_vec leaf[BE_LEAVES][BE_M]; } be_side;

/* x = the carried limbs of leaf l. madd52 ignores the bits above 52, so carrying needs no mask. */
BE_INLINE void be_leaf_limbs(be_vec *x, be_side *f, enum be_form form, int l) {
  BE_UNROLL for (int j = 0; j < BE_M; j++) {
    be_vec limb;
    if (l < BE_COEFFICIENTS) {
      limb = be_lay(f->operand.limb[l * BE_M + j], form);
      if (j == 0 || j >= BE_ZERO_LIMBS) limb = be_add(limb, be_splat(f->operand.bias[l * BE_M + j]));
    } else {
      limb = be_add(f->leaf[be_halves[l][0]][j], f->leaf[be_halves[l][1]][j]);
    }
    f->leaf[l][j] = limb;
    x[j] = j ? be_add(be_held(limb), be_shift(x[j - 1])) : limb;
  }
}

/* t = a * b, plus any addend. It goes leaf by leaf, so that sums overlap with products. */
BE_INLINE void be_multiply_limbs(be_unreduced *t, const be_unreduced *addend, enum be_kind kind, RT_UNUSED int split,
                                 be_operand a, be_operand b) {
  be_side left, right, rotated;
  be_vec x[BE_M], y[BE_M], leaf[2 * BE_M], v[2 * BE_M][BE_SUMS];
  a.bias = be_unknown(a.bias), b.bias = be_unknown(b.bias);
  left.operand = a, right.operand = rotated.operand = b;
  BE_UNROLL for (int l = 0; l < BE_LEAVES; l++) {
    be_leaf_limbs(x, &left, BE_FORM_OF(kind, LEFT), l);
    be_leaf_limbs(y, &right, BE_FORM_OF(kind, RIGHT), l);
    BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) leaf[j] = BE_BATCHED && addend ? addend->column[l][j] : be_splat(0);
    be_add_leaf(leaf, x, kind == BE_TWO_ROWS ? BE_REAL : BE_AS_IS, kind == BE_PLAIN_SQUARE ? x : y);
    if (kind == BE_TWO_ROWS) {
      be_leaf_limbs(y, &rotated, BE_TIMES_I, l);
      be_add_leaf(leaf, x, BE_IMAGINARY, y);
    }
    BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) {
      if (BE_BATCHED) t->column[l][j] = leaf[j];
      else v[j][l] = leaf[j], be_collect(v[j], l);
    }
    if (BE_BATCHED) RT_FENCE(); /* loading the operands again is cheaper than spilling them */
  }
  BE_UNROLL for (int k = 0; k < 2 * BE_LIMBS * !BE_BATCHED; k++) {
    const int i = k % BE_COEFFICIENTS, j = k / BE_COEFFICIENTS;
    const be_vec column = be_merged(v[j][be_collected[i]], kind == BE_ONE_ROW ? 2 : 1);
    t->column[i][j] = addend ? be_add(addend->column[i][j], column) : column;
  }
}
