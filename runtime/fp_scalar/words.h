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

#ifdef RT_HIDES_IN_MEMORY /* MemorySanitizer follows no carry, so it would lose a secret in masks and in high words */
RT_INLINE rt_word rt_mask(rt_word bit) { return (rt_word)((int64_t)rt_hidden(bit << 63) >> 63); }
#define RT_AS_SECRET_AS(x, other) ((x) ^ rt_hidden(other) ^ (other))
#else
RT_INLINE rt_word rt_mask(rt_word bit) { return 0 - rt_hidden(bit); }
#define RT_AS_SECRET_AS(x, other) (x)
#endif

RT_INLINE rt_word rt_zero_mask(rt_word x) { return rt_mask(((x | (0 - x)) >> 63) ^ 1); }

/* x if the mask is set, and otherwise y. */
RT_INLINE rt_word rt_either(rt_word mask, rt_word x, rt_word y) {
#if RT_ASSEMBLY
  __asm__("testq %1, %1\ncmovnzq %2, %0" : "+r"(y) : "r"(mask), "rm"(x) : "cc");
  return y;
#else
  return rt_hidden(y ^ ((x ^ y) & mask));
#endif
}

/* Returns the low word of x * y + addend + *carry, and leaves the high word in *carry. */
RT_INLINE rt_word rt_multiply_add(rt_word x, rt_word y, rt_word addend, rt_word *carry) {
#ifdef __SIZEOF_INT128__
  __extension__ const unsigned __int128 sum = (unsigned __int128)x * y + addend + *carry;
  *carry = RT_AS_SECRET_AS((rt_word)(sum >> 64), (rt_word)sum);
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
/* Each size of row is the one before it and one more product. Low halves ride CF. In a LATER row the window's old words
 * ride OF one place down, onto the high halves, so that no word changes its register. */
#define RT_ADX_FIRST(k, below) "mulx 8 * " #k "(%[b]), %[low], %[w" #k "]\nadcx %[low], %[" #below "]\n"
#define RT_ADX_LATER(k, below) "adox %[w" #k "], %[" #below "]\n" RT_ADX_FIRST(k, below)
#define RT_ADX_AGAIN(k, below) "mulx 8 * " #k "(%[b]), %[low], %[high]\nadcx %[low], %[" #below "]\nadox %[high], %[w" #k "]\n"
#define RT_ADX_FIRST_END(k) "adcq $0, %[w" #k "]" :
#define RT_ADX_LATER_END(k) "movl $0, %k[low]\nadox %[low], %[w" #k "]\nadcx %[low], %[w" #k "]" :
#define RT_ADX_AGAIN_END(k) RT_ADX_FIRST_END(k) [high] "=&r"(high),
#define RT_ADX_FIRST_WORD(k, below) , [w##k] "=&r"(w[k])
#define RT_ADX_LATER_WORD(k, below) , [w##k] "+&r"(w[k])
#define RT_ADX_AGAIN_WORD RT_ADX_LATER_WORD
#define RT_ADX_0(part) part(0, lowest)
#define RT_ADX_1(part) RT_ADX_0(part) part(1, w0)
#define RT_ADX_2(part) RT_ADX_1(part) part(2, w1)
#define RT_ADX_3(part) RT_ADX_2(part) part(3, w2)
#define RT_ADX_4(part) RT_ADX_3(part) part(4, w3)
#define RT_ADX_5(part) RT_ADX_4(part) part(5, w4)
#define RT_ADX_6(part) RT_ADX_5(part) part(6, w5)
#define RT_ADX_7(part) RT_ADX_6(part) part(7, w6)
#define RT_ADX_ROW(row, top)                                                                      \
  case top + 1:                                                                                   \
    __asm__ volatile("xorl %k[low], %k[low]\n" RT_ADX_##top(RT_ADX_##row) RT_ADX_##row##_END(top) \
                     [low] "=&r"(low), [lowest] "+&r"(lowest) RT_ADX_##top(RT_ADX_##row##_WORD)   \
                     : [b] "r"(b), "d"(x)                                                         \
                     : "cc", "memory");                                                           \
    break;
#define RT_ADX_ROWS(row)                                                          \
  switch (n) {                                                                    \
    RT_ADX_ROW(row, 0) RT_ADX_ROW(row, 1) RT_ADX_ROW(row, 2) RT_ADX_ROW(row, 3)   \
    RT_ADX_ROW(row, 4) RT_ADX_ROW(row, 5) RT_ADX_ROW(row, 6) RT_ADX_ROW(row, 7)   \
  }
#endif

/* clang keeps a window in registers only if the loops over it have a literal count. */
#define RT_IN_WINDOW(i, n) RT_UNROLL for (int i = 0; i < 8; i++) if (i < (n))

/* Adds x * b[0..n) + lowest to a window of n <= 8 words, the part of a long sum that is still changing. Returns the
 * lowest word, and moves the window up by one. The `first` row finds zeros there. `adx` needs RT_CPU_ADX. */
RT_INLINE rt_word rt_slide(rt_word *w, RT_UNUSED int first, rt_word x, const rt_word *b, int n, rt_word lowest, RT_UNUSED int adx) {
#if RT_ASSEMBLY
  if (adx) {
    rt_word low;
    if (first) RT_ADX_ROWS(FIRST) else RT_ADX_ROWS(LATER)
    return lowest;
  }
#endif
  rt_word carry = lowest;
  RT_IN_WINDOW(i, n) w[i] = rt_multiply_add(x, b[i], w[i], &carry);
  lowest = w[0];
  RT_IN_WINDOW(i, n) w[i] = i + 1 < n ? w[(i + 1) % 8] : carry;
  return lowest;
}

/* Adds x * b[0..n) to the word `lowest`, which it returns, and the n above it. The sum must fit them. */
RT_INLINE rt_word rt_add_in_place(rt_word *w, rt_word x, const rt_word *b, int n, rt_word lowest, RT_UNUSED int adx) {
#if RT_ASSEMBLY
  if (adx) {
    rt_word low, high;
    RT_ADX_ROWS(AGAIN)
    return lowest;
  }
#endif
  rt_word carry = 0;
  lowest = rt_multiply_add(x, b[0], lowest, &carry);
  RT_IN_WINDOW(i, n) w[i] = i + 1 < n ? rt_multiply_add(x, b[i + 1], w[i], &carry) : w[i] + carry;
  return lowest;
}
