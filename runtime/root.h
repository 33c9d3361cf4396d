/* Constant-time square roots, for p = 3 mod 4. */

/* r = a * b, plain, for factors between -2p and 2p. */
RT_FUNCTION void rt_plain_product(rt_int *r, const rt_int *a, const rt_int *b) {
  const rt_int r_squared = rt_constant(rt_r_squared);
  rt_multiply(r, a, b);
  rt_multiply(r, r, &r_squared);
  rt_make_plain(r);
}

/* x = x^((p + 1) / 4): a root of x or of -x. */
RT_FUNCTION void rt_real_root(rt_int *x) {
  const rt_int p = rt_constant(rt_p);
  rt_int power = {{1}};
  for (int bit = RT_P_BITS - 1; bit >= 2; bit--) {
    rt_plain_product(&power, &power, &power);
    if (rt_bits(&p, bit, 1)) rt_plain_product(&power, &power, x);
  }
  rt_plain_product(x, &power, x);
}

RT_INLINE void rt_negate_if(rt_int *x, rt_word mask) {
  rt_int negated;
  rt_subtract(&negated, &rt_zero, x);
  rt_make_plain(&negated);
  rt_select(x, &negated, sizeof *x, mask);
}

#if RT_PARTS == 1
/* Replaces x by its even root, or by zero; returns whether it has a root. */
RT_FUNCTION rt_word rt_root(rt_element *x) {
  rt_int root = x->part[0], error;
  rt_real_root(&root);
  rt_plain_product(&error, &root, &root);
  rt_subtract(&error, &error, x->part);
  const rt_word exists = rt_is_zero(&error);
  rt_negate_if(&root, rt_mask(root.word[0] & 1));
  rt_and(x->part, root.word, exists);
  return exists;
}

#else
/* Whether root^2 = x. */
RT_FUNCTION rt_word rt_is_root(const rt_element *root, const rt_element *x) {
  rt_element left, right, error;
  rt_add(&left.part[0], &root->part[0], &root->part[1]);
  rt_subtract(&right.part[0], &root->part[0], &root->part[1]);
  rt_add(&left.part[1], &root->part[0], &root->part[0]);
  right.part[1] = root->part[1];
  for (int k = 0; k < 2; k++) {
    rt_plain_product(&error.part[k], &left.part[k], &right.part[k]);
    rt_subtract(&error.part[k], &error.part[k], &x->part[k]);
  }
  return rt_element_is_zero(&error);
}

/* Replaces x by the root whose first nonzero part is even, or by zero; returns whether it has a root.
 * The root's parts square to (n + re) / 2 and (n - re) / 2, where n is one of the roots of x's norm. */
RT_FUNCTION rt_word rt_root(rt_element *x) {
  const rt_int r_squared = rt_constant(rt_r_squared), two = {{2}}, one = {{1}};
  rt_int n, half = two;
  rt_element root, found = {{rt_zero, rt_zero}};
  rt_word exists = 0;
  rt_invert(&half);
  rt_norm(&n, x);
  rt_multiply(&n, &n, &r_squared);
  rt_plain_product(&n, &n, &one);
  rt_real_root(&n);
  for (int attempt = 0; attempt < 4; attempt++) {
    if (attempt % 2 == 0) {
      rt_add(&root.part[0], &n, &x->part[0]);
      rt_subtract(&root.part[1], &n, &x->part[0]);
      for (int k = 0; k < 2; k++) {
        rt_plain_product(&root.part[k], &root.part[k], &half);
        rt_real_root(&root.part[k]);
      }
      rt_negate_if(&n, ~(rt_word)0);
    }
    rt_negate_if(&root.part[1], ~(rt_word)0);
    const rt_word right = rt_is_root(&root, x);
    rt_select(&found, &root, sizeof root, right);
    exists |= right;
  }
  const rt_word odd = rt_mask((found.part[0].word[0] | (found.part[1].word[0] & rt_is_zero(&found.part[0]))) & 1);
  for (int k = 0; k < 2; k++) rt_negate_if(&found.part[k], odd);
  *x = found;
  return exists;
}
#endif
