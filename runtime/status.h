/* A run's status stays secret until the end, so that a bad kernel takes as long as a good one. */

/* Records the failure unless the mask is set or an earlier one stands. */
RT_INLINE void rt_require(rt_word *status, rt_word mask, int failure) {
  *status |= (rt_word)-failure & ~mask & rt_zero_mask(*status);
}

RT_INLINE int rt_reveal(rt_word *status) {
  RT_DECLASSIFY(status, sizeof *status);
  return -(int)*status;
}
