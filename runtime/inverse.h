/* Constant-time inversion by Bernstein and Yang's division steps, starting at delta = 1/2. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 rt_gcd_wide;
#define RT_GCD_RADIX 62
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

/* For square.h. Bit 1 of `flips` is what the low bits of f and g do to their Jacobi symbol.
 * `crossings` counts the changes of sign of matrix[0][1]. */
typedef struct { rt_word flips, crossings; } rt_gcd_trace;

/* (f, g) = (p, x) */
RT_FUNCTION void rt_gcd_start(rt_gcd_pair pair, const rt_int *x) {
  const rt_int modulus = rt_constant(rt_p);
  for (int i = 0; i < RT_GCD_LIMBS; i++) {
    pair[0][i] = (int64_t)rt_bits(&modulus, i * RT_GCD_RADIX, RT_GCD_RADIX);
    pair[1][i] = (int64_t)rt_bits(x, i * RT_GCD_RADIX, RT_GCD_RADIX);
  }
}

/* Takes RT_GCD_RADIX steps on the low bits of the pair (f, g). `lead` is -2 delta, and is returned. */
RT_INLINE rt_word rt_gcd_steps(rt_gcd_matrix matrix, rt_gcd_trace *trace, rt_word lead, rt_gcd_pair pair) {
  rt_word f = (rt_word)pair[0][0] | (rt_word)pair[0][1] << RT_GCD_RADIX;
  rt_word g = (rt_word)pair[1][0] | (rt_word)pair[1][1] << RT_GCD_RADIX;
  rt_word ff = 1, fg = 0, gf = 0, gg = 1, swaps = 0, halvings = 0, crossings = 0;
  for (int i = 0; i < RT_GCD_RADIX; i++) {
    const rt_word ahead = rt_mask(lead >> 63), odd = rt_mask(g & 1), swap = ahead & odd, old_f = f, old_fg = fg;
    g += ((f ^ ahead) - ahead) & odd;
    gf += ((ff ^ ahead) - ahead) & odd;
    gg += ((fg ^ ahead) - ahead) & odd;
    f += g & swap; /* after a swap g holds g - f, so f becomes the old g */
    ff = 2 * (ff + (gf & swap));
    fg = 2 * (fg + (gg & swap));
    g >>= 1;
    lead = (lead ^ swap) - swap - 2;
    swaps ^= ~old_f & f, halvings ^= f, crossings += (old_fg ^ fg) >> 63;
  }
  matrix[0][0] = (int64_t)ff, matrix[0][1] = (int64_t)fg;
  matrix[1][0] = (int64_t)gf, matrix[1][1] = (int64_t)gg;
  if (trace) *trace = (rt_gcd_trace){swaps ^ halvings ^ halvings >> 1, crossings};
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
    lead = rt_gcd_steps(matrix, NULL, lead, remainders);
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
