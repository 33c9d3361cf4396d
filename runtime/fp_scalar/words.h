/* Arithmetic on arrays of 64-bit words, low word first. A mask is 0 or all ones. */
typedef uint64_t rt_word;

RT_INLINE rt_word rt_mask(rt_word bit) {
  RT_OPAQUE("+r", bit);
  return 0 - bit;
}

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

/* t += x * b over n words; returns the word carried out. */
RT_INLINE rt_word rt_add_row(rt_word *t, rt_word x, const rt_word *b, int n) {
  rt_word carry = 0;
  RT_UNROLL for (int i = 0; i < n; i++) t[i] = rt_multiply_add(x, b[i], t[i], &carry);
  return carry;
}

#if RT_ASSEMBLY
/* Repeats `body` for n words, with .Lword as the byte offset. */
#define RT_EACH_WORD(body) ".set .Lword, 0\n.rept %c[n]\n" body ".set .Lword, .Lword + 8\n.endr\n"

/* rt_add_row on two carry chains; needs RT_CPU_ADX. */
#define RT_ADD_ROW_ADX(carry, t_, x_, b_, n_)                                                      \
  do {                                                                                             \
    rt_word low_, high_;                                                                           \
    __asm__ volatile("xorl %k[c], %k[c]\n" RT_EACH_WORD("mulx .Lword(%[b]), %[low], %[high]\n"     \
                                                        "adcx .Lword(%[t]), %[low]\n"              \
                                                        "adox %[c], %[low]\n"                      \
                                                        "movq %[low], .Lword(%[t])\n"              \
                                                        "movq %[high], %[c]\n")                    \
                     "movl $0, %k[low]\nadcx %[low], %[c]\nadox %[low], %[c]"                      \
                     : [c] "=&r"(carry), [low] "=&r"(low_), [high] "=&r"(high_)                    \
                     : [t] "r"(t_), [b] "r"(b_), "d"(x_), [n] "n"(n_)                              \
                     : "cc", "memory");                                                            \
  } while (0)

#define RT_CARRY_CHAIN(instruction, r_, a_, b_, n_)                                                \
  do {                                                                                             \
    rt_word word_;                                                                                 \
    __asm__ volatile("xorl %k[w], %k[w]\n" RT_EACH_WORD("movq .Lword(%[a]), %[w]\n" instruction    \
                                                        " .Lword(%[b]), %[w]\n"                    \
                                                        "movq %[w], .Lword(%[r])\n")               \
                     : [w] "=&r"(word_)                                                            \
                     : [r] "r"(r_), [a] "r"(a_), [b] "r"(b_), [n] "n"(n_)                          \
                     : "cc", "memory");                                                            \
  } while (0)
#define RT_ADD(r, a, b, n) RT_CARRY_CHAIN("adcq", r, a, b, n)
#define RT_SUBTRACT(r, a, b, n) RT_CARRY_CHAIN("sbbq", r, a, b, n)
#else
/* r = a + b, or a - b when `flip` is all ones. The carry comes from bit logic, never from a comparison. */
RT_INLINE void rt_carry_chain(rt_word *r, const rt_word *a, const rt_word *b, rt_word flip, int n) {
  rt_word carry = flip & 1;
  for (int i = 0; i < n; i++) {
    const rt_word x = a[i], y = b[i] ^ flip, sum = x + y + carry;
    carry = ((x & y) | ((x | y) & ~sum)) >> 63;
    r[i] = sum;
  }
}
#define RT_ADD(r, a, b, n) rt_carry_chain(r, a, b, 0, n)
#define RT_SUBTRACT(r, a, b, n) rt_carry_chain(r, a, b, ~(rt_word)0, n)
#endif
