/* Signed integers in two's complement, and Montgomery's reduction with R = 2^(64 * RT_WORDS) >= 32 p. */
typedef struct { rt_word word[RT_WORDS]; } rt_int;
typedef struct { rt_word word[2 * RT_WORDS]; } rt_long;
typedef struct { rt_int part[2]; } rt_fp2; /* real, imaginary */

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

#if RT_ASSEMBLY
#define RT_ROW(adx, carry, t, x, b, n) \
  if (adx) RT_ADD_ROW_ADX(carry, t, x, b, n); else carry = rt_add_row(t, x, b, n)
#else
#define RT_ROW(adx, carry, t, x, b, n) (void)(adx), carry = rt_add_row(t, x, b, n)
#endif

RT_INLINE void rt_product_rows(rt_long *t, const rt_int *a, const rt_int *b, int adx) {
  memset(t, 0, sizeof *a);
  RT_ROWS for (int i = 0; i < RT_WORDS; i++) {
    rt_word carry;
    RT_ROW(adx, carry, t->word + i, a->word[i], b->word, RT_WORDS);
    t->word[i + RT_WORDS] = carry;
  }
}

/* t = a * b. */
RT_FUNCTION void rt_product(rt_long *t, const rt_int *a, const rt_int *b) {
  if (RT_ASSEMBLY && rt_cpu_has(RT_CPU_ADX)) rt_product_rows(t, a, b, 1);
  else rt_product_rows(t, a, b, 0);
  /* The rows read a negative factor as itself plus R. */
  rt_word *high = t->word + RT_WORDS;
  rt_int excess;
  rt_and(&excess, b->word, rt_sign_mask(a));
  RT_SUBTRACT(high, high, excess.word, RT_WORDS);
  rt_and(&excess, a->word, rt_sign_mask(b));
  RT_SUBTRACT(high, high, excess.word, RT_WORDS);
}

/* rt_base is p, or p + 1 if that has RT_ZERO_WORDS > 0 low words of zero: then a word is its own quotient. */
RT_INLINE void rt_reduce_rows(rt_int *r, rt_long *t, int adx) {
  rt_int carries;
  RT_ROWS for (int i = 0; i < RT_WORDS; i++) {
    const rt_word quotient = t->word[i] * RT_NEGATED_INVERSE;
    rt_word carry;
    RT_ROW(adx, carry, t->word + i + RT_ZERO_WORDS, quotient, rt_base + RT_ZERO_WORDS, RT_WORDS - RT_ZERO_WORDS);
    carries.word[i] = carry;
  }
  RT_ADD(r->word, t->word + RT_WORDS, carries.word, RT_WORDS);
}

/* r = t / R mod p, between t / R and t / R + p. Destroys t. */
RT_FUNCTION void rt_reduce(rt_int *r, rt_long *t) {
  if (RT_ASSEMBLY && rt_cpu_has(RT_CPU_ADX)) rt_reduce_rows(r, t, 1);
  else rt_reduce_rows(r, t, 0);
}

/* r = a * b / R mod p. */
RT_INLINE void rt_multiply(rt_int *r, const rt_int *a, const rt_int *b) {
  rt_long t;
  rt_product(&t, a, b);
  rt_reduce(r, &t);
}
