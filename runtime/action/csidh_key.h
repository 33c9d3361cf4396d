/* A uniform CSIDH key: each exponent is drawn from its own range. */
RT_FUNCTION void rt_sample_key(rt_coins *coins, int8_t *exponents) {
  for (int i = 0; i < RT_PRIMES; i++)
    exponents[i] = (int8_t)(rt_least_exponents[i] + RT_EXPONENT_STEP * rt_uniform(coins, rt_exponent_counts[i]));
}
