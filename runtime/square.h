/* A constant-time test for squares: the Jacobi symbol (g / |f|), followed through the division steps of inverse.h.
 * They are the same steps, so the same count of them ends at g = 0 and f = 1 or -1. The idea is Hamburg's. */

/* Whether x is a square other than zero. In Fp2 that depends on the norm alone. */
RT_FUNCTION rt_word rt_element_is_square(const rt_element *x) {
  rt_int value = x->part[0];
  rt_gcd_pair pair;
  rt_word lead = ~(rt_word)0, flips = 0, negative = 0;
  if (RT_PARTS == 2) rt_norm(&value, x);
  rt_gcd_start(pair, &value);
  RT_ROLL for (int done = 0; done < RT_GCD_STEPS; done += RT_GCD_RADIX) {
    rt_gcd_matrix matrix;
    rt_gcd_trace trace;
    lead = rt_gcd_steps(matrix, &trace, lead, pair);
    rt_gcd_update(pair, matrix, NULL);
    /* The symbol also flips whenever f turns negative, which its low bits cannot show. */
    const rt_word now = (rt_word)pair[0][RT_GCD_LIMBS - 1] >> 63;
    flips ^= trace.flips ^ (rt_gcd_sign_changes(trace.half_turns, negative ^ now) + now - negative);
    negative = now;
  }
  return ~rt_mask(flips >> 1 & 1) & ~rt_is_zero(&value);
}
