/* Products of long integers, by Karatsuba's identity on every pair of limbs:
 *   x[i] y[j] + x[j] y[i] = (x[i] + x[j]) (y[i] + y[j]) - x[i] y[i] - x[j] y[j].
 * That trades half of the multiplications for additions, which run beside them. Limbs have 50 bits, so the sums
 * need no carry, but madd52's high halves count four times, and so have accumulators of their own.
 *
 * The upper columns are the lower ones of the reversed factors. A split step does both at once, a half in each
 * half of the lanes: t[j] is then columns j and 2 * BE_M - 1 - j. */
#define BE_PAIRS 3 /* limbs that a turn of the inner loop pairs off */
#define BE_BAND (2 * BE_PAIRS) /* columns that it works on */

/* The bias makes every limb positive, so one carry from the limb below leaves each under 2^51. */
BE_INLINE be_vec be_carried_limb(be_operand a, enum be_form form, int j) {
  be_vec limb = be_add(be_lay(a.limb[j], form), be_splat(a.bias[j]));
  if (j < BE_M - 1) limb = be_low_digit(limb);
  return j ? be_add(limb, be_shift(be_add(be_lay(a.limb[j - 1], form), be_splat(a.bias[j - 1])))) : limb;
}

BE_INLINE void be_carried_limbs(be_vec *restrict x, be_operand a, enum be_form form) {
  be_vec carry = be_splat(0);
  BE_OVER_LIMBS for (int j = 0; j < BE_M; j++)
    x[j] = be_carry(be_add(be_lay(a.limb[j], form), be_splat(a.bias[j])), &carry, j == BE_M - 1);
}

BE_FUNCTION void be_plain_limbs(be_vec *restrict x, be_operand a) { be_carried_limbs(x, a, BE_AS_IS); }

BE_FUNCTION void be_mirrored_limbs(be_vec *restrict x, be_operand a) {
  BE_OVER_LIMBS for (int j = 0; j < (BE_M + 1) / 2; j++) {
    const be_vec low = be_carried_limb(a, BE_AS_IS, j), high = be_carried_limb(a, BE_AS_IS, BE_M - 1 - j);
    x[j] = be_lower_halves(low, high), x[BE_M - 1 - j] = be_lower_halves(high, low);
  }
}

BE_INLINE void be_prepare_limbs(be_vec *x, be_operand a, enum be_form form, int split) {
  if (split > 1) be_mirrored_limbs(x, a);
  else if (form == BE_AS_IS) be_plain_limbs(x, a);
  else be_carried_limbs(x, a, form);
}

/* The two halves of a sum of products. */
typedef struct { be_vec low, high; } be_column;

BE_INLINE void be_accumulate(be_column *column, be_vec x, be_vec y) {
  column->low = be_low(column->low, x, y), column->high = be_high(column->high, x, y);
  BE_PIN(column->low);
  BE_PIN(column->high);
}

/* Half of a product on its way. Limb j is x[j * step], that of y is BE_M further on, and column j goes to t[j * step]. */
typedef struct {
  be_vec *t;
  const be_vec *addend, *x;
  enum be_kind kind;
  int step, split;
  be_column diagonal; /* the sum of x[i] y[i] so far */
  be_vec spilt;       /* what the last column leaves to the next */
} be_half;

typedef struct { be_vec x, y; } be_limbs;

BE_INLINE be_limbs be_limbs_at(const be_half *h, const be_vec *x, int j) {
  const be_vec first = be_held(x[j * h->step]);
  return (be_limbs){first, h->kind == BE_PLAIN_SQUARE ? first : be_held(x[BE_M + j * h->step])};
}

/* Pairs each of the first limbs of x with those of `ahead` that lead into the first `count` columns. */
BE_INLINE void be_add_pairs(be_column *columns, int count, const be_half *h, const be_vec *x, const be_vec *ahead, int triangle) {
  be_limbs rows[BE_PAIRS];
  BE_UNROLL for (int i = 0; i < BE_PAIRS; i++)
    if (!triangle || 2 * i + 1 < count) rows[i] = be_limbs_at(h, x, i);
  BE_UNROLL for (int j = 1 - BE_PAIRS; j < BE_BAND; j++) {
    if (j >= count || (triangle && j < 1)) continue;
    const be_limbs other = be_limbs_at(h, ahead, j);
    BE_UNROLL for (int i = 0; i < BE_PAIRS; i++) {
      if (i + j < 0 || i + j >= count || (triangle && i >= j)) continue;
      if (h->kind == BE_PLAIN_SQUARE) be_accumulate(&columns[i + j], rows[i].x, other.x);
      else be_accumulate(&columns[i + j], be_add(rows[i].x, other.x), be_add(rows[i].y, other.y));
    }
  }
}

/* Column 2 * half + k. */
BE_INLINE void be_finish_column(be_half *h, be_column column, int half, int k) {
  const be_vec *middle = h->x + (half + k / 2) * h->step;
  const int last = (2 * half + k) * h->step;
  if (h->kind == BE_PLAIN_SQUARE) {
    column.low = be_add(column.low, column.low), column.high = be_add(column.high, column.high);
    if (k % 2 == 0) be_accumulate(&column, *middle, *middle);
  } else {
    if (k % 2 == 0) be_accumulate(&column, be_add(*middle, *middle), middle[BE_M]);
    be_accumulate(&h->diagonal, h->x[last], h->x[BE_M + last]);
    column.low = be_sub(column.low, h->diagonal.low), column.high = be_sub(column.high, h->diagonal.high);
  }
  const be_vec low = column.low, high = be_scale_high(column.high);
  be_vec sum = be_add(h->spilt, h->split > 1 ? be_blend(0x0f, low, high) : h->step > 0 ? low : high);
  if (h->kind == BE_ONE_ROW) sum = be_merged(sum, 2);
  h->spilt = h->split > 1 ? be_blend(0x0f, high, low) : h->step > 0 ? high : low;
  h->t[last] = h->addend ? be_add(h->addend[last], sum) : sum;
}

/* `count` columns from 2 * half on: first the pairs that all of them have, then the triangle that is left. */
BE_INLINE void be_product_band(be_half *h, int half, int count) {
  be_column columns[BE_BAND];
  BE_UNROLL for (int k = 0; k < BE_BAND; k++) columns[k] = (be_column){be_splat(0), be_splat(0)};
  const be_vec *x = h->x, *ahead = h->x + 2 * half * h->step;
  RT_ROLL for (; x != ahead; x += BE_PAIRS * h->step, ahead -= BE_PAIRS * h->step) {
    RT_FENCE(); /* or limbs move from register to register between the turns */
    be_add_pairs(columns, count, h, x, ahead, 0);
  }
  be_add_pairs(columns, count, h, x, x, 1);
  BE_UNROLL for (int k = 0; k < BE_BAND; k++)
    if (k < count) be_finish_column(h, columns[k], half, k);
}

BE_INLINE void be_half_of_product(be_vec *t, const be_vec *addend, const be_vec *x, enum be_kind kind, int step, int split) {
  be_half h = {t, addend, x, kind, step, split, {be_splat(0), be_splat(0)}, be_splat(0)};
  RT_ROLL for (int band = 0; band < BE_M / BE_BAND; band++) be_product_band(&h, band * BE_PAIRS, BE_BAND);
  if (BE_M % BE_BAND) be_product_band(&h, BE_M / BE_BAND * BE_PAIRS, BE_M % BE_BAND);
}

/* product = a * b, plus any addend. */
BE_INLINE void be_multiply_limbs(be_unreduced *product, const be_unreduced *addend, enum be_kind kind, int split,
                                 be_operand a, be_operand b) {
  be_vec x[2 * BE_M], *t = product->column[0];
  BE_UNROLL for (int pass = 0; pass < 2; pass++) {
    if (pass && kind != BE_TWO_ROWS) continue;
    be_prepare_limbs(x, a, pass ? BE_IMAGINARY : kind == BE_TWO_ROWS ? BE_REAL : BE_FORM_OF(kind, LEFT), split);
    if (kind != BE_PLAIN_SQUARE) be_prepare_limbs(x + BE_M, b, pass ? BE_TIMES_I : BE_FORM_OF(kind, RIGHT), split);
    const be_vec *added = pass ? t : addend ? addend->column[0] : NULL;
    be_half_of_product(t, added, x, kind, 1, split);
    if (split == 1) be_half_of_product(t + 2 * BE_M - 1, added ? added + 2 * BE_M - 1 : NULL, x + BE_M - 1, kind, -1, 1);
  }
}
