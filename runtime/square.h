/* A constant-time test for squares: the Jacobi symbol (g / |f|), followed through the division steps of inverse.h.
 * They are the same steps, so the same count of them ends at g = 0 and f = 1 or -1. The idea is Hamburg's. */

/* Whether x is a square other than zero. In Fp2 that depends on the norm alone. */
RT_FUNCTION rt_word rt_element_is_square(const rt_element *x) {
  rt_int value = x->part[0];
  rt_gcd_pair pair;
  /* A step counts the halving of the step before it. The first has none, and the last one's flips nothing. */
  rt_gcd_round round = {.lead = ~(rt_word)0, .flips = rt_p[0] ^ rt_p[0] >> 1};
  rt_word negative = 0;
  if (RT_PARTS == 2) rt_norm(&value, x);
  rt_gcd_start(pair, &value);
  RT_ROLL for (int done = 0; done < RT_GCD_ROUNDS; done++) {
    rt_gcd_start_round(&round, pair);
    RT_UNROLL for (int k = 0; k < RT_GCD_RUNS; k++) rt_gcd_run(&round, !k);
    rt_gcd_update(pair, round.matrix, RT_GCD_LIMBS);
    /* The symbol also flips whenever f turns negative, which its low bits cannot show. */
    const rt_word now = (rt_word)pair[0][RT_GCD_LIMBS - 1] >> 63;
    round.flips ^= rt_gcd_sign_changes(round.half_turns, negative ^ now) + now - negative;
    negative = now;
  }
  return ~rt_mask(round.flips >> 1 & 1) & ~rt_is_zero(&value);
}
