/* Products of RT_DIGITS words without sign, and Montgomery's reduction by as many words. */
#define RT_HAS_ADX (RT_ASSEMBLY && rt_cpu_has(RT_CPU_ADX))
#define RT_LEAF_WORDS (RT_DIGITS >> RT_HALVINGS)
#define RT_BASE_WORDS (RT_DIGITS - RT_ZERO_WORDS)

/* The widest window that cuts n words into the fewest strips. */
#define RT_WINDOW(n) (((n) + ((n) + 7) / 8 - 1) / (((n) + 7) / 8))

/* t[0..rows + n) = a[0..rows) * b[0..n), plus t[0..rows) if `adds`. */
RT_INLINE void rt_product_strip(rt_word *t, const rt_word *a, const rt_word *b, int rows, int n, int adds, int adx) {
  rt_word w[8] = {0};
  t[0] = rt_slide(w, 1, a[0], b, n, adds ? t[0] : 0, adx);
  RT_ROWS for (int i = 1; i < rows; i++) t[i] = rt_slide(w, 0, a[i], b, n, adds ? t[i] : 0, adx);
  RT_IN_WINDOW(i, n) t[rows + i] = w[i];
}

RT_INLINE void rt_product_strips(rt_word *t, const rt_word *a, const rt_word *b, int words, int adx) {
  const int n = RT_WINDOW(words), whole = words / n * n;
  rt_product_strip(t, a, b, words, n, 0, adx);
  RT_ROLL for (int at = n; at < whole; at += n) rt_product_strip(t + at, a, b + at, words, n, 1, adx);
  if (whole < words) rt_product_strip(t + whole, a, b + whole, words, words - whole, 1, adx);
}

/* Like a strip of a product, but of the terms a[i] * a[j] with j < i < rows and j < n. */
RT_INLINE void rt_square_strip(rt_word *t, const rt_word *a, int rows, int n, int adds, int adx) {
  rt_word w[8] = {0};
  if (!adds) t[0] = 0;
  RT_IN_WINDOW(i, n) if (i) t[i] = rt_slide(w, i == 1, a[i], a, i, adds ? t[i] : 0, adx);
  RT_ROWS for (int i = n; i < rows; i++) t[i] = rt_slide(w, 0, a[i], a, n, adds ? t[i] : 0, adx);
  RT_IN_WINDOW(i, n) t[rows + i] = w[i];
}

RT_INLINE void rt_square_strips(rt_word *t, const rt_word *a, int adx) {
  const int n = RT_WINDOW(RT_LEAF_WORDS), whole = RT_LEAF_WORDS / n * n;
  rt_word diagonal[2 * RT_LEAF_WORDS];
  rt_square_strip(t, a, RT_LEAF_WORDS, n, 0, adx);
  RT_ROLL for (int at = n; at < whole; at += n) rt_square_strip(t + 2 * at, a + at, RT_LEAF_WORDS - at, n, 1, adx);
  if (whole < RT_LEAF_WORDS) rt_square_strip(t + 2 * whole, a + whole, RT_LEAF_WORDS - whole, RT_LEAF_WORDS - whole, 1, adx);
  RT_UNROLL for (int i = 0; i < RT_LEAF_WORDS; i++) {
    diagonal[2 * i + 1] = 0;
    diagonal[2 * i] = rt_multiply_add(a[i], a[i], 0, &diagonal[2 * i + 1]);
  }
  RT_ADD(diagonal, diagonal, t, 2 * RT_LEAF_WORDS);
  RT_ADD(t, t, diagonal, 2 * RT_LEAF_WORDS);
}

/* t = a * b. A square ignores b. */
typedef void rt_multiplier(rt_word *t, const rt_word *a, const rt_word *b);

/* Karatsuba's method, from three products of h words. The sums of the halves may each carry one bit.
 * Without `half` the products are inlined, and need adx. */
RT_INLINE void rt_karatsuba(rt_word *t, const rt_word *a, const rt_word *b, int h, rt_multiplier *half, int square) {
  rt_word x[RT_DIGITS], y[RT_DIGITS], middle[2 * RT_DIGITS];
  rt_carry x_top = 0, y_top = 0, carry;
  RT_ADD_WITH(x_top, x, a, a + h, h);
  if (!square) RT_ADD_WITH(y_top, y, b, b + h, h);
  if (half) half(middle, x, square ? x : y), half(t, a, b), half(t + 2 * h, a + h, b + h);
  else rt_product_strips(t, a, b, h, 1), rt_product_strips(t + 2 * h, a + h, b + h, h, 1), rt_product_strips(middle, x, y, h, 1);
  const rt_word x_mask = rt_mask(square ? x_top : y_top), y_mask = rt_mask(x_top);
  rt_word top = x_mask & y_mask & 1;
  RT_AND(x, x, x_mask, h);
  if (!square) RT_AND(y, y, y_mask, h);
  RT_UNROLL for (int k = 0; k < 2; k++) {
    carry = 0;
    RT_ADD_WITH(carry, middle + h, middle + h, k && !square ? y : x, h);
    top += carry, carry = 0;
    RT_SUBTRACT_WITH(carry, middle, middle, t + 2 * h * k, 2 * h);
    top -= carry;
  }
  carry = 0;
  RT_ADD_WITH(carry, t + h, t + h, middle, 2 * h);
  const rt_word last[RT_DIGITS] = {top};
  RT_ADD_WITH(carry, t + 3 * h, t + 3 * h, last, h);
}

/* The portable code stands apart, or gcc hoists its loads above the test and spills them. */
RT_FUNCTION void rt_portable_product(rt_word *t, const rt_word *a, const rt_word *b) { rt_product_strips(t, a, b, RT_LEAF_WORDS, 0); }
RT_FUNCTION void rt_portable_square(rt_word *t, const rt_word *a) { rt_square_strips(t, a, 0); }

RT_FUNCTION void rt_product_0(rt_word *t, const rt_word *a, const rt_word *b) {
  if (!RT_HAS_ADX) rt_portable_product(t, a, b);
#if RT_SPLITS_LEAF
  else rt_karatsuba(t, a, b, RT_LEAF_WORDS / 2, NULL, 0);
#else
  else rt_product_strips(t, a, b, RT_LEAF_WORDS, 1);
#endif
}

RT_FUNCTION void rt_square_0(rt_word *t, const rt_word *a, RT_UNUSED const rt_word *b) {
  if (RT_HAS_ADX) rt_square_strips(t, a, 1);
  else rt_portable_square(t, a);
}

#define RT_DOUBLE_WIDTH(level, below)                                                        \
  RT_FUNCTION void rt_product_##level(rt_word *t, const rt_word *a, const rt_word *b) {      \
    rt_karatsuba(t, a, b, RT_LEAF_WORDS << below, rt_product_##below, 0);                    \
  }                                                                                          \
  RT_FUNCTION void rt_square_##level(rt_word *t, const rt_word *a, const rt_word *b) {       \
    rt_karatsuba(t, a, b, RT_LEAF_WORDS << below, rt_square_##below, 1);                     \
  }
#if RT_HALVINGS > 0
RT_DOUBLE_WIDTH(1, 0)
#endif
#if RT_HALVINGS > 1
RT_DOUBLE_WIDTH(2, 1)
#endif
#if RT_HALVINGS > 2
RT_DOUBLE_WIDTH(3, 2)
#endif
#define RT_JOINED(name, level) name##level
#define RT_WIDEST(name, level) RT_JOINED(name, level)
#define rt_unsigned_product RT_WIDEST(rt_product_, RT_HALVINGS)
#define rt_unsigned_square RT_WIDEST(rt_square_, RT_HALVINGS)

/* rt_base is p, or p + 1 if that has RT_ZERO_WORDS > 0 low words of zero: then a word is its own quotient. */
#if RT_ZERO_WORDS && RT_ZERO_WORDS <= RT_BASE_WORDS && RT_BASE_WORDS <= 8
/* The base fits one window, which slides past all the digits. */
RT_INLINE rt_carry rt_reduce_strips(rt_word *r, rt_word *t, int adx) {
  rt_word w[8] = {0}, *sum = t + RT_ZERO_WORDS;
  rt_carry carry = 0;
  RT_UNROLL for (int i = 0; i < RT_DIGITS; i++) sum[i] = rt_slide(w, !i, t[i], rt_base + RT_ZERO_WORDS, RT_BASE_WORDS, sum[i], adx);
  RT_UNROLL for (int i = 0; i < RT_ZERO_WORDS; i++) r[i] = rt_hidden(t[RT_DIGITS + i]);
  RT_ADD_WITH(carry, r + RT_ZERO_WORDS, sum + RT_DIGITS, w, RT_BASE_WORDS);
  return carry;
}

#else
/* Takes n quotient digits from t and adds their multiples of the base; the top n words of those go to `top`. */
RT_INLINE void rt_reduce_strip(rt_word *top, rt_word *t, int n, int adx) {
  const rt_word *base = rt_base + RT_ZERO_WORDS;
  rt_word w[8] = {0}, digits[8], *sum = t + RT_ZERO_WORDS;
  const int serial = n > RT_ZERO_WORDS ? n : 1; /* rows: one for each digit, unless all are known at once */
  if (n > RT_ZERO_WORDS) {
    RT_IN_WINDOW(i, n) {
      digits[i] = RT_ZERO_WORDS ? t[i] : (t[i] + w[0]) * RT_NEGATED_INVERSE;
      sum[i] = rt_slide(w, !i, digits[i], base, n, sum[i], adx);
    }
  } else {
    RT_IN_WINDOW(i, n) digits[i] = rt_hidden(t[i]); /* or a vector load stalls */
    sum[0] = rt_slide(w, 1, base[0], digits, n, sum[0], adx);
  }
  RT_ROWS for (int i = 0; i < RT_BASE_WORDS; i++)
    if (i >= serial) sum[i] = rt_slide(w, 0, base[i], digits, n, sum[i], adx);
  RT_IN_WINDOW(i, n) top[i] = w[i];
}

RT_INLINE rt_carry rt_reduce_strips(rt_word *r, rt_word *t, int adx) {
  const int known = RT_ZERO_WORDS < 8 ? RT_ZERO_WORDS : 8;
  const int n = known > RT_WINDOW(RT_BASE_WORDS) ? known : RT_WINDOW(RT_BASE_WORDS), whole = RT_DIGITS / n * n;
  rt_word tops[RT_DIGITS];
  rt_carry carry = 0;
  RT_ROWS for (int at = 0; at < whole; at += n) rt_reduce_strip(tops + at, t + at, n, adx);
  if (whole < RT_DIGITS) rt_reduce_strip(tops + whole, t + whole, RT_DIGITS - whole, adx);
  RT_ADD_WITH(carry, r, t + RT_DIGITS, tops, RT_DIGITS);
  return carry;
}
#endif

RT_FUNCTION rt_carry rt_portable_reduce(rt_word *r, rt_word *t) { return rt_reduce_strips(r, t, 0); }

/* r = t / R mod p, between t / R and t / R + p; returns the bit above r. Destroys t. */
RT_FUNCTION rt_carry rt_unsigned_reduce(rt_word *r, rt_word *t) {
  return RT_HAS_ADX ? rt_reduce_strips(r, t, 1) : rt_portable_reduce(r, t);
}

/* With adx, short numbers stay in registers if their products are inlined. */
#define RT_INLINES_WORDS (RT_DIGITS <= 8 && RT_HAS_ADX)

RT_INLINE void rt_words_product(int inlined, rt_word *t, const rt_word *a, const rt_word *b) {
  if (inlined) rt_product_strips(t, a, b, RT_LEAF_WORDS, 1);
  else rt_unsigned_product(t, a, b);
}

RT_INLINE rt_carry rt_words_reduce(int inlined, rt_word *r, rt_word *t) {
  return inlined ? rt_reduce_strips(r, t, 1) : rt_unsigned_reduce(r, t);
}
