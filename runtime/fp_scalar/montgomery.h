/* Signed integers in two's complement, and Montgomery's reduction with R = 2^(64 * RT_WORDS) >= 32 p. */
typedef struct { rt_word word[RT_WORDS]; } rt_int;
typedef struct { rt_word word[2 * RT_WORDS]; } rt_long;
typedef struct { rt_int part[RT_PARTS]; } rt_element; /* real, imaginary */

RT_INLINE void rt_add(rt_int *r, const rt_int *a, const rt_int *b) { RT_ADD(r->word, a->word, b->word, RT_WORDS); }

RT_INLINE void rt_subtract(rt_int *r, const rt_int *a, const rt_int *b) {
  RT_SUBTRACT(r->word, a->word, b->word, RT_WORDS);
}

RT_INLINE rt_word rt_sign_mask(const rt_int *a) { return rt_mask(a->word[RT_WORDS - 1] >> 63); }

RT_INLINE void rt_and(rt_int *r, const rt_word *a, rt_word mask) {
  RT_UNROLL for (int i = 0; i < RT_WORDS; i++) {
    rt_word word = a[i] & mask;
    RT_OPAQUE("+r", word); /* a vector load would stall on the word stores before it */
    r->word[i] = word;
  }
}

/* The widest window that cuts n words into the fewest strips. */
#define RT_WINDOW(n) (((n) + ((n) + 7) / 8 - 1) / (((n) + 7) / 8))

/* t[0..RT_WORDS + n) = a * b[0..n), plus t[0..RT_WORDS) if `adds`. */
RT_INLINE void rt_product_strip(rt_word *t, const rt_word *a, const rt_word *b, int n, int adds, int adx) {
  rt_word w[8] = {0};
  RT_ROWS for (int i = 0; i < RT_WORDS; i++) t[i] = rt_slide(w, a[i], b, n, adds ? t[i] : 0, adx);
  RT_IN_WINDOW(i, n) t[RT_WORDS + i] = w[i];
}

RT_INLINE void rt_product_strips(rt_word *t, const rt_word *a, const rt_word *b, int adx) {
  const int n = RT_WINDOW(RT_WORDS), whole = RT_WORDS / n * n;
  rt_product_strip(t, a, b, n, 0, adx);
  RT_ROLL for (int at = n; at < whole; at += n) rt_product_strip(t + at, a, b + at, n, 1, adx);
  if (whole < RT_WORDS) rt_product_strip(t + whole, a, b + whole, RT_WORDS - whole, 1, adx);
}

/* t = a * b, for a, b >= 0. */
RT_FUNCTION void rt_unsigned_product(rt_long *t, const rt_int *a, const rt_int *b) {
  if (RT_ASSEMBLY && rt_cpu_has(RT_CPU_ADX)) rt_product_strips(t->word, a->word, b->word, 1);
  else rt_product_strips(t->word, a->word, b->word, 0);
}

RT_FUNCTION void rt_product(rt_long *t, const rt_int *a, const rt_int *b) {
  rt_unsigned_product(t, a, b);
  /* That read a negative factor as itself plus R. */
  rt_word *high = t->word + RT_WORDS;
  rt_int excess;
  rt_and(&excess, b->word, rt_sign_mask(a));
  RT_SUBTRACT(high, high, excess.word, RT_WORDS);
  rt_and(&excess, a->word, rt_sign_mask(b));
  RT_SUBTRACT(high, high, excess.word, RT_WORDS);
}

/* Takes n quotient digits from t and adds their multiples of the base; the top n words of those go to `top`.
 * rt_base is p, or p + 1 if that has RT_ZERO_WORDS > 0 low words of zero: then a word is its own quotient. */
RT_INLINE void rt_reduce_strip(rt_word *top, rt_word *t, int n, int adx) {
  const rt_word *base = rt_base + RT_ZERO_WORDS;
  rt_word w[8] = {0}, digits[8], *sum = t + RT_ZERO_WORDS;
  RT_IN_WINDOW(i, n) {
    digits[i] = RT_ZERO_WORDS ? t[i] : (t[i] + w[0]) * RT_NEGATED_INVERSE;
    sum[i] = rt_slide(w, digits[i], base, n, sum[i], adx);
  }
  RT_ROWS for (int i = 0; i < RT_WORDS - RT_ZERO_WORDS; i++)
    if (i >= n) sum[i] = rt_slide(w, base[i], digits, n, sum[i], adx);
  RT_IN_WINDOW(i, n) top[i] = w[i];
}

RT_INLINE void rt_reduce_strips(rt_int *r, rt_long *t, int adx) {
  const int n = RT_WINDOW(RT_WORDS - RT_ZERO_WORDS), whole = RT_WORDS / n * n;
  rt_int tops;
  RT_ROWS for (int at = 0; at < whole; at += n) rt_reduce_strip(tops.word + at, t->word + at, n, adx);
  if (whole < RT_WORDS) rt_reduce_strip(tops.word + whole, t->word + whole, RT_WORDS - whole, adx);
  RT_ADD(r->word, t->word + RT_WORDS, tops.word, RT_WORDS);
}

/* r = t / R mod p, between t / R and t / R + p. Destroys t. */
RT_FUNCTION void rt_reduce(rt_int *r, rt_long *t) {
  if (RT_ASSEMBLY && rt_cpu_has(RT_CPU_ADX)) rt_reduce_strips(r, t, 1);
  else rt_reduce_strips(r, t, 0);
}

/* r = a * b / R mod p. */
RT_INLINE void rt_multiply(rt_int *r, const rt_int *a, const rt_int *b) {
  rt_long t;
  rt_product(&t, a, b);
  rt_reduce(r, &t);
}
