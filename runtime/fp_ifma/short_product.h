/* Products of integers that fit the registers.
 *
 * A split step gives the lower half of the lanes the even limbs of one factor, and the upper half the odd ones.
 * The upper half of t[j] then belongs to column j + 1. */
#define BE_SUMS_APART (BE_M <= 6) /* whether the registers hold the columns of two products, which then overlap */

/* madd52 ignores the bits above 52, so carrying needs no mask. */
BE_INLINE void be_carry_limb(be_vec *x, be_operand a, enum be_form form, int j) {
  x[j] = be_lay(a.limb[j], form);
  if (j == 0 || j >= BE_ZERO_LIMBS) x[j] = be_add(x[j], be_splat(a.bias[j]));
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

/* t += a * b, and x = a's carried limbs; or for the `second` product of two rows, t += im(x) * i b.
 * The carries deliver one limb after another, so each turn multiplies what its limb makes possible.
 * A square needs t = 0: it takes each product off the diagonal once, and doubles it. */
BE_INLINE void be_add_limbs(be_vec *t, be_vec *x, enum be_kind kind, int split, int second, be_operand a, be_operand b) {
  const int square = kind == BE_PLAIN_SQUARE;
  const enum be_form part = kind != BE_TWO_ROWS ? BE_AS_IS : second ? BE_IMAGINARY : BE_REAL;
  be_vec y[BE_M], rows[BE_M];
  BE_UNROLL for (int j = 0; j < BE_M; j++) {
    const int row = j - j % split, row_is_whole = j == row + split - 1 || j == BE_M - 1;
    if (!second) be_carry_limb(x, a, BE_FORM_OF(kind, LEFT), j);
    if (square) y[j] = be_dealt(x, j, 0, split);
    else be_carry_limb(y, b, second ? BE_TIMES_I : BE_FORM_OF(kind, RIGHT), j);
    if (row_is_whole) rows[row] = be_lay(be_dealt(x, row, 1, split), part);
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
}

/* product = a * b, plus any addend. */
BE_INLINE void be_multiply_limbs(be_unreduced *product, const be_unreduced *addend, enum be_kind kind, int split,
                                 be_operand a, be_operand b) {
  const int adds_last = addend && kind == BE_ONE_ROW, apart = kind == BE_TWO_ROWS && BE_SUMS_APART;
  be_vec x[BE_M], t[2 * BE_M], other[2 * BE_M];
  a.bias = be_unknown(a.bias), b.bias = be_unknown(b.bias);
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) {
    t[j] = addend && !adds_last ? addend->column[0][j] : be_splat(0);
    if (apart) other[j] = be_splat(0);
  }
  be_add_limbs(t, x, kind, split, 0, a, b);
  if (kind == BE_TWO_ROWS) be_add_limbs(apart ? other : t, x, kind, split, 1, a, b);
  BE_UNROLL for (int j = 0; j < 2 * BE_M; j++) {
    const be_vec column = apart ? be_add(t[j], other[j]) : be_merged(t[j], kind == BE_ONE_ROW ? 2 : 1);
    product->column[0][j] = adds_last ? be_add(addend->column[0][j], column) : column;
  }
}
