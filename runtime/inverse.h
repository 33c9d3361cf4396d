/* Constant-time inversion by Bernstein and Yang's division steps, starting at delta = 1/2. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 rt_gcd_wide;
#define RT_GCD_RADIX 60
#else
typedef int64_t rt_gcd_wide;
#define RT_GCD_RADIX 30
#endif
#define RT_GCD_LIMBS (RT_P_BITS + 2 < RT_GCD_RADIX ? 2 : (RT_P_BITS + 2) / RT_GCD_RADIX + 1)
#define RT_GCD_MASK (((int64_t)1 << RT_GCD_RADIX) - 1)
/* At most 2.304 steps for each bit of p, and a few more, bring g to 0. */
#define RT_GCD_STEPS (RT_P_BITS * 2305 / 1000 + 4)

typedef int64_t rt_gcd_matrix[2][2];
typedef int64_t rt_gcd_pair[2][RT_GCD_LIMBS]; /* only the top limbs are signed */

/* For square.h. Bit 1 of `flips` is what the low bits of f and g do to their Jacobi symbol. The matrix's first row
 * only ever turns one way, and by less than half a turn in a step: `half_turns` counts the whole halves. */
typedef struct { rt_word flips, half_turns; } rt_gcd_trace;

/* How often a linear form of that row has changed sign: once in each half turn, and perhaps once more. */
RT_INLINE rt_word rt_gcd_sign_changes(rt_word half_turns, rt_word changed) { return half_turns + ((half_turns ^ changed) & 1); }

/* (f, g) = (p, x) */
RT_FUNCTION void rt_gcd_start(rt_gcd_pair pair, const rt_int *x) {
  const rt_int modulus = rt_constant(rt_p);
  for (int i = 0; i < RT_GCD_LIMBS; i++) {
    pair[0][i] = (int64_t)rt_bits(&modulus, i * RT_GCD_RADIX, RT_GCD_RADIX);
    pair[1][i] = (int64_t)rt_bits(x, i * RT_GCD_RADIX, RT_GCD_RADIX);
  }
}

/* Takes 30 steps on the low bits of f and g. `lead` is -delta - 1/2, and is returned.
 * Each row of the matrix is one word, with its second entry in the high half. */
RT_INLINE rt_word rt_gcd_short_steps(rt_gcd_matrix matrix, rt_gcd_trace *trace, rt_word lead, rt_word *low) {
  rt_word f = low[0], g = low[1], rows[2] = {1, (rt_word)1 << 32}, swaps = 0, halvings = 0, half_turns = 0;
  _Pragma("GCC unroll 5") for (int i = 0; i < 30; i++) {
    const rt_word ahead = rt_mask(lead >> 63), odd = rt_mask(g & 1), swap = ahead & odd;
    const rt_word change = (f ^ g) & swap, row_change = (rows[0] ^ rows[1]) & swap;
    g = (g + (((f ^ ahead) - ahead) & odd)) >> 1;
    rows[1] += ((rows[0] ^ ahead) - ahead) & odd;
    f ^= change;
    rows[0] = 2 * (rows[0] ^ row_change);
    lead = (lead ^ swap) - 1;
    swaps ^= change & f, halvings ^= f, half_turns += row_change >> 63;
  }
  for (int k = 0; k < 2; k++) matrix[k][0] = (int32_t)rows[k], matrix[k][1] = ((int64_t)rows[k] - matrix[k][0]) >> 32;
  low[0] = f, low[1] = g;
  trace->flips ^= swaps ^ halvings ^ halvings >> 1, trace->half_turns += half_turns;
  return lead;
}

/* The same for RT_GCD_RADIX steps on the pair (f, g). */
RT_INLINE rt_word rt_gcd_steps(rt_gcd_matrix matrix, rt_gcd_trace *trace, rt_word lead, rt_gcd_pair pair) {
  rt_word low[2];
  rt_gcd_matrix first, second;
  for (int k = 0; k < 2; k++) low[k] = (rt_word)pair[k][0] | (rt_word)pair[k][1] << RT_GCD_RADIX;
  *trace = (rt_gcd_trace){0, 0};
  if (RT_GCD_RADIX == 30) return rt_gcd_short_steps(matrix, trace, lead, low);
  lead = rt_gcd_short_steps(second, trace, rt_gcd_short_steps(first, trace, lead, low), low);
  RT_UNROLL for (int k = 0; k < 4; k++) matrix[k / 2][k % 2] = second[k / 2][0] * first[0][k % 2] + second[k / 2][1] * first[1][k % 2];
  const rt_word turned = ((rt_word)matrix[0][1] - ((rt_word)matrix[0][0] >> 63)) >> 63;
  trace->half_turns = rt_gcd_sign_changes(trace->half_turns, turned);
  return lead;
}

/* pair = matrix * pair / 2^RT_GCD_RADIX. With p it divides mod p, and keeps the pair between -2p and p. */
RT_INLINE void rt_gcd_update(rt_gcd_pair pair, rt_gcd_matrix matrix, const int64_t *p) {
  rt_gcd_wide sum[2] = {0, 0};
  int64_t multiple[2] = {0, 0};
  if (p) {
    const rt_word first = rt_mask((rt_word)pair[0][RT_GCD_LIMBS - 1] >> 63);
    const rt_word second = rt_mask((rt_word)pair[1][RT_GCD_LIMBS - 1] >> 63);
    for (int k = 0; k < 2; k++) {
      const rt_word u = (rt_word)matrix[k][0], v = (rt_word)matrix[k][1], lift = (u & first) + (v & second);
      const rt_word low = u * (rt_word)pair[0][0] + v * (rt_word)pair[1][0];
      multiple[k] = (int64_t)(lift - ((lift - low * RT_NEGATED_INVERSE) & RT_GCD_MASK));
    }
  }
  RT_ROLL for (int i = 0; i < RT_GCD_LIMBS; i++) {
    const int64_t x = pair[0][i], y = pair[1][i];
    RT_UNROLL for (int k = 0; k < 2; k++) {
      sum[k] += (rt_gcd_wide)matrix[k][0] * x + (rt_gcd_wide)matrix[k][1] * y;
      if (p) sum[k] += (rt_gcd_wide)multiple[k] * p[i];
      if (i) pair[k][i - 1] = (int64_t)sum[k] & RT_GCD_MASK;
      sum[k] >>= RT_GCD_RADIX;
    }
  }
  for (int k = 0; k < 2; k++) pair[k][RT_GCD_LIMBS - 1] = (int64_t)sum[k];
}

/* Replaces a plain x by its inverse, between -2p and 2p; zero stays zero. */
RT_FUNCTION void rt_invert(rt_int *x) {
  int64_t p[RT_GCD_LIMBS];
  rt_gcd_pair remainders, cofactors = {{0}, {1}}; /* each remainder is its cofactor times x, mod p */
  rt_gcd_start(remainders, x);
  memcpy(p, remainders[0], sizeof p);
  rt_word lead = ~(rt_word)0;
  RT_ROLL for (int done = 0; done < RT_GCD_STEPS; done += RT_GCD_RADIX) {
    rt_gcd_matrix matrix;
    rt_gcd_trace unused;
    lead = rt_gcd_steps(matrix, &unused, lead, remainders);
    rt_gcd_update(remainders, matrix, NULL);
    rt_gcd_update(cofactors, matrix, p);
  }
  const int64_t negative = (int64_t)rt_mask((rt_word)remainders[0][RT_GCD_LIMBS - 1] >> 63); /* f is 1 or -1 */
  for (int i = 0; i < RT_GCD_LIMBS; i++) cofactors[0][i] = (cofactors[0][i] ^ negative) - negative;
  rt_from_limbs(x, cofactors[0], RT_GCD_LIMBS, RT_GCD_RADIX);
}

/* Replaces x by its inverse, and returns whether it has one. */
RT_FUNCTION rt_word rt_inverse(rt_element *x) {
  const rt_word exists = ~rt_element_is_zero(x);
  rt_int scale;
#if RT_PARTS == 1
  rt_invert(x->part);
  rt_and(&scale, rt_p, rt_sign_mask(x->part));
  rt_add(x->part, x->part, &scale);
  rt_make_plain(x->part);
#else
  rt_norm(&scale, x);
  rt_invert(&scale); /* R / norm, so the products below are plain */
  rt_subtract(&x->part[1], &rt_zero, &x->part[1]);
  for (int k = 0; k < 2; k++) {
    rt_multiply(&x->part[k], &x->part[k], &scale);
    rt_make_plain(&x->part[k]);
  }
#endif
  return exists;
}
