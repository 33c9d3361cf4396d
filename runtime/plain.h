/* Plain field elements, from 0 to p - 1: what backends exchange with the outside. All in constant time.
 * They are signed integers in two's complement, and here Montgomery's R is 2^(64 * RT_WORDS) >= 32 p. */
typedef struct { rt_word word[RT_WORDS]; } rt_int;
typedef struct { rt_word word[2 * RT_WORDS]; } rt_long;
typedef struct { rt_int part[RT_PARTS]; } rt_element; /* real, imaginary */
static const rt_int rt_zero;

RT_INLINE void rt_add(rt_int *r, const rt_int *a, const rt_int *b) { RT_ADD(r->word, a->word, b->word, RT_WORDS); }

RT_INLINE void rt_subtract(rt_int *r, const rt_int *a, const rt_int *b) {
  RT_SUBTRACT(r->word, a->word, b->word, RT_WORDS);
}

RT_INLINE rt_word rt_sign_mask(const rt_int *a) { return rt_mask(a->word[RT_WORDS - 1] >> 63); }

RT_INLINE void rt_and(rt_int *r, const rt_word *a, rt_word mask) { RT_AND(r->word, a, mask, RT_WORDS); }

/* t[0..RT_WORDS) += x * b; returns the word above. For the spare word that montgomery.h may leave out. */
RT_FUNCTION rt_word rt_add_row(rt_word *t, rt_word x, const rt_word *b) {
  rt_word carry = 0;
  for (int i = 0; i < RT_WORDS; i++) t[i] = rt_multiply_add(x, b[i], t[i], &carry);
  return carry;
}

RT_FUNCTION void rt_product(rt_long *t, const rt_int *a, const rt_int *b) {
  rt_word *high = t->word + RT_WORDS;
  rt_unsigned_product(t->word, a->word, b->word);
#if RT_DIGITS < RT_WORDS
  rt_int lower = *a;
  lower.word[RT_DIGITS] = t->word[2 * RT_DIGITS] = 0;
  high[RT_DIGITS] = rt_add_row(t->word + RT_DIGITS, a->word[RT_DIGITS], b->word);
  high[RT_DIGITS] += rt_add_row(t->word + RT_DIGITS, b->word[RT_DIGITS], lower.word);
#endif
  /* That read a negative factor as itself plus R. */
  rt_int excess;
  rt_and(&excess, b->word, rt_sign_mask(a));
  RT_SUBTRACT(high, high, excess.word, RT_WORDS);
  rt_and(&excess, a->word, rt_sign_mask(b));
  RT_SUBTRACT(high, high, excess.word, RT_WORDS);
}

/* r = t / R mod p, between t / R and t / R + p. Destroys t. */
RT_FUNCTION void rt_reduce(rt_int *r, rt_long *t) {
#if RT_DIGITS < RT_WORDS
  /* The spare digit goes first. What its row carries waits until the others are done. */
  rt_int late = rt_zero;
  late.word[0] = rt_add_row(t->word, t->word[0] * RT_NEGATED_INVERSE, rt_p);
  r->word[RT_DIGITS] = t->word[2 * RT_WORDS - 1] + rt_unsigned_reduce(r->word, t->word + 1);
  rt_add(r, r, &late);
#else
  rt_unsigned_reduce(r->word, t->word);
#endif
}

/* r = a * b / R mod p. */
RT_INLINE void rt_multiply(rt_int *r, const rt_int *a, const rt_int *b) {
  rt_long t;
  rt_product(&t, a, b);
  rt_reduce(r, &t);
}

RT_INLINE rt_int rt_constant(const rt_word *words) {
  rt_int x;
  memcpy(x.word, words, sizeof x);
  return x;
}

/* Brings x from between -p and 2p into range. */
RT_FUNCTION void rt_make_plain(rt_int *x) {
  rt_int step;
  rt_and(&step, rt_p, ~rt_sign_mask(x));
  rt_subtract(x, x, &step);
  rt_and(&step, rt_p, rt_sign_mask(x));
  rt_add(x, x, &step);
}

RT_INLINE rt_word rt_is_zero(const rt_int *x) {
  rt_word any = 0;
  for (int i = 0; i < RT_WORDS; i++) any |= x->word[i];
  return rt_zero_mask(any);
}

RT_FUNCTION rt_word rt_element_is_zero(const rt_element *x) {
  return rt_is_zero(&x->part[0]) & rt_is_zero(&x->part[RT_PARTS - 1]);
}

/* Copies `size` bytes, a multiple of 8, if the mask is set. */
RT_FUNCTION void rt_select(void *target, const void *source, size_t size, rt_word mask) {
  for (size_t at = 0; at < size; at += 8) {
    rt_word kept, offered;
    memcpy(&kept, (char *)target + at, 8);
    memcpy(&offered, (const char *)source + at, 8);
    kept ^= (kept ^ offered) & mask;
    memcpy((char *)target + at, &kept, 8);
  }
}

/* Swaps between the host's order of bytes and little-endian. */
RT_INLINE void rt_little_endian(rt_int *x) {
  for (int i = 0; __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && i < RT_WORDS; i++) x->word[i] = __builtin_bswap64(x->word[i]);
}

/* Returns whether all parts are below p. A part that is not becomes zero. */
RT_FUNCTION rt_word rt_decode(rt_element *x, const uint8_t *bytes) {
  const rt_int p = rt_constant(rt_p);
  rt_word valid = ~(rt_word)0;
  for (rt_int *part = x->part; part < x->part + RT_PARTS; part++, bytes += RT_FP_BYTES) {
    rt_int difference;
    *part = rt_zero;
    memcpy(part, bytes, RT_FP_BYTES);
    rt_little_endian(part);
    rt_subtract(&difference, part, &p);
    const rt_word below_p = rt_sign_mask(&difference) & ~rt_sign_mask(part);
    rt_and(part, part->word, below_p);
    valid &= below_p;
  }
  return valid;
}

RT_FUNCTION void rt_encode(uint8_t *bytes, const rt_element *x) {
  for (int k = 0; k < RT_PARTS; k++) {
    rt_int part = x->part[k];
    rt_little_endian(&part);
    memcpy(bytes + k * RT_FP_BYTES, &part, RT_FP_BYTES);
  }
}

/* `count` < 64 bits of x >= 0, from a public position. */
RT_INLINE rt_word rt_bits(const rt_int *x, int position, int count) {
  const int i = position / 64, shift = position % 64;
  const rt_word low = i < RT_WORDS ? x->word[i] : 0, high = i + 1 < RT_WORDS ? x->word[i + 1] : 0;
  return (low >> shift | high << 1 << (63 - shift)) & (((rt_word)1 << count) - 1);
}

/* x = the sum of limb[i] * 2^(radix * i), which must fit. Limbs may be negative or wider than the radix. */
RT_INLINE void rt_from_limbs(rt_int *x, const int64_t *limb, int count, int radix) {
  int64_t carry = 0;
  rt_word word = 0;
  RT_ROWS for (int i = 0; i * radix < 64 * RT_WORDS; i++) {
    if (i < count) carry += limb[i];
    const rt_word digit = (rt_word)carry & (((rt_word)1 << radix) - 1);
    const int at = i * radix >> 6, shift = i * radix & 63;
    word |= digit << shift;
    if (shift + radix >= 64) x->word[at] = rt_hidden(word), word = digit >> 1 >> (63 - shift);
    carry >>= radix;
  }
}

/* r = (re^2 + im^2) / R, plain. Only for Fp2. */
RT_FUNCTION void rt_norm(rt_int *r, const rt_element *x) {
  rt_long sum, square;
  rt_product(&sum, &x->part[0], &x->part[0]);
  rt_product(&square, &x->part[RT_PARTS - 1], &x->part[RT_PARTS - 1]);
  RT_ADD(sum.word, sum.word, square.word, 2 * RT_WORDS);
  rt_reduce(r, &sum);
  rt_make_plain(r);
}
