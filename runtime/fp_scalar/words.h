/* Arithmetic on arrays of 64-bit words, low word first. A mask is 0 or all ones. */
typedef uint64_t rt_word;

RT_INLINE rt_word rt_hidden(rt_word x) {
#ifdef RT_HIDES_IN_MEMORY /* or the optimiser would add branches that only the checked build has */
  volatile rt_word kept = x;
  return kept;
#else
  RT_OPAQUE("+r", x);
  return x;
#endif
}

RT_INLINE rt_word rt_mask(rt_word bit) { return 0 - rt_hidden(bit); }

RT_INLINE rt_word rt_zero_mask(rt_word x) { return rt_mask(((x | (0 - x)) >> 63) ^ 1); }

/* Returns the low word of x * y + addend + *carry, and leaves the high word in *carry. */
RT_INLINE rt_word rt_multiply_add(rt_word x, rt_word y, rt_word addend, rt_word *carry) {
#ifdef __SIZEOF_INT128__
  __extension__ const unsigned __int128 sum = (unsigned __int128)x * y + addend + *carry;
  *carry = (rt_word)(sum >> 64);
  return (rt_word)sum;
#else
  const rt_word half = 0xffffffff, x0 = x & half, x1 = x >> 32, y0 = y & half, y1 = y >> 32;
  const rt_word low = x0 * y0 + (addend & half) + (*carry & half);
  const rt_word middle = x0 * y1 + (addend >> 32) + (*carry >> 32);
  const rt_word cross = x1 * y0 + (middle & half) + (low >> 32);
  *carry = x1 * y1 + (middle >> 32) + (cross >> 32);
  return cross << 32 | (low & half);
#endif
}

/* r = a + b + carry, and r = a - b - carry, on n words. Both leave the carry out in `carry`. */
typedef unsigned char rt_carry;
#if RT_ASSEMBLY
#define RT_CARRY_CHAIN(step, carry, r, a, b, n)        \
  do {                                                 \
    RT_UNROLL for (int i_ = 0; i_ < (n); i_++) {       \
      unsigned long long word_;                        \
      carry = step(carry, (a)[i_], (b)[i_], &word_);   \
      (r)[i_] = word_;                                 \
    }                                                  \
  } while (0)
#define RT_ADD_WITH(carry, r, a, b, n) RT_CARRY_CHAIN(_addcarry_u64, carry, r, a, b, n)
#define RT_SUBTRACT_WITH(carry, r, a, b, n) RT_CARRY_CHAIN(_subborrow_u64, carry, r, a, b, n)
#else
/* Subtracts when `flip` is all ones. The carry comes from bit logic, never from a comparison. */
RT_INLINE rt_carry rt_carry_chain(rt_word carry, rt_word *r, const rt_word *a, const rt_word *b, rt_word flip, int n) {
  carry ^= flip & 1;
  for (int i = 0; i < n; i++) {
    const rt_word x = a[i], y = b[i] ^ flip, sum = x + y + carry;
    carry = ((x & y) | ((x | y) & ~sum)) >> 63;
    r[i] = sum;
  }
  return (rt_carry)(carry ^ (flip & 1));
}
#define RT_ADD_WITH(carry, r, a, b, n) carry = rt_carry_chain(carry, r, a, b, 0, n)
#define RT_SUBTRACT_WITH(carry, r, a, b, n) carry = rt_carry_chain(carry, r, a, b, ~(rt_word)0, n)
#endif
#define RT_ADD(r, a, b, n) do { rt_carry carry_ = 0; RT_ADD_WITH(carry_, r, a, b, n); } while (0)
#define RT_SUBTRACT(r, a, b, n) do { rt_carry carry_ = 0; RT_SUBTRACT_WITH(carry_, r, a, b, n); } while (0)

#define RT_AND(r, a, mask, n)                                                          \
  RT_UNROLL for (int i_ = 0; i_ < (n); i_++) {                                         \
    rt_word word_ = (a)[i_] & (mask);                                                  \
    RT_OPAQUE("+r", word_); /* a vector load would stall on the word stores before it */ \
    (r)[i_] = word_;                                                                   \
  }

#if RT_ASSEMBLY
/* Each size of row is the one before it and one more product: low halves ride CF, and high halves OF. */
#define RT_ADX_PRODUCT(k) "adox %[high], %[w" #k "]\nmulx 8 * " #k "(%[b]), %[low], %[high]\nadcx %[low], %[w" #k "]\n"
#define RT_ADX_WORD(k) [w##k] "+&r"(w[k])
#define RT_ADX_1(part, comma) part(0)
#define RT_ADX_2(part, comma) RT_ADX_1(part, comma) comma() part(1)
#define RT_ADX_3(part, comma) RT_ADX_2(part, comma) comma() part(2)
#define RT_ADX_4(part, comma) RT_ADX_3(part, comma) comma() part(3)
#define RT_ADX_5(part, comma) RT_ADX_4(part, comma) comma() part(4)
#define RT_ADX_6(part, comma) RT_ADX_5(part, comma) comma() part(5)
#define RT_ADX_7(part, comma) RT_ADX_6(part, comma) comma() part(6)
#define RT_ADX_8(part, comma) RT_ADX_7(part, comma) comma() part(7)
#define RT_COMMA() ,
#define RT_NOTHING()
#define RT_ADX_ROW(n)                                                                           \
  case n:                                                                                       \
    __asm__ volatile("xorl %k[low], %k[low]\n" RT_ADX_##n(RT_ADX_PRODUCT, RT_NOTHING)           \
                     "movl $0, %k[low]\nadcx %[low], %[high]\nadox %[low], %[high]"             \
                     : [low] "=&r"(low), [high] "+&r"(carry), RT_ADX_##n(RT_ADX_WORD, RT_COMMA) \
                     : [b] "r"(b), "d"(x)                                                       \
                     : "cc", "memory");                                                         \
    break;
#endif

/* clang keeps a window in registers only if the loops over it have a literal count. */
#define RT_IN_WINDOW(i, n) RT_UNROLL for (int i = 0; i < 8; i++) if (i < (n))

/* Adds x * b[0..n) + carry to a window of n <= 8 words, the part of a long sum that is still changing.
 * Returns the lowest word, and moves the window up by one. `adx` needs RT_CPU_ADX. */
RT_INLINE rt_word rt_slide(rt_word *w, rt_word x, const rt_word *b, int n, rt_word carry, int adx) {
  if (RT_ASSEMBLY && adx) {
#if RT_ASSEMBLY
    rt_word low;
    switch (n) { RT_ADX_ROW(1) RT_ADX_ROW(2) RT_ADX_ROW(3) RT_ADX_ROW(4) RT_ADX_ROW(5) RT_ADX_ROW(6) RT_ADX_ROW(7) RT_ADX_ROW(8) }
#endif
  } else {
    RT_IN_WINDOW(i, n) w[i] = rt_multiply_add(x, b[i], w[i], &carry);
  }
  const rt_word lowest = w[0];
  RT_IN_WINDOW(i, n) w[i] = i + 1 < n ? w[(i + 1) % 8] : carry;
  return lowest;
}
