/* Field steps on signed limbs. Karatsuba's sums wrap in 64 bits, so only the true columns must fit.
 * A factor carries a second limb in the high half of each lane, so one addition sums both. */
typedef struct { be_vec leaf[BE_LEAVES][BE_LEAF_LIMBS]; } be_factor;

enum be_form {
  BE_LEFT,  /* (re, re), and above them (-im, im) */
  BE_RIGHT, /* (re, im), and above them (im, re) */
  BE_SQUARE /* (re + im, 2 re), and above them (re - im, im) */
};

BE_INLINE be_vec be_lay(be_vec x, enum be_form form) {
  const be_vec flip_second = _mm256_setr_epi32(1, -1, 1, 1, 1, -1, 1, 1);
  const be_vec square_signs = _mm256_setr_epi32(1, -1, 1, 0, 1, -1, 1, 0);
  if (form == BE_LEFT) return _mm256_sign_epi32(_mm256_shuffle_epi32(x, 0x88), flip_second);
  if (form == BE_RIGHT) return _mm256_shuffle_epi32(x, 0x28);
  return _mm256_add_epi32(_mm256_shuffle_epi32(x, 0x80), _mm256_sign_epi32(_mm256_shuffle_epi32(x, 0x0a), square_signs));
}

BE_INLINE void be_spread(be_factor *f, int at, be_vec *x) {
  RT_UNROLL for (int l = 0; l < BE_LEAVES; l++) {
    if (l >= BE_BLOCKS) x[l] = _mm256_add_epi32(x[be_halves[l][0]], x[be_halves[l][1]]);
    f->leaf[l][at] = x[l];
  }
}

/* Centres limb j, unless it is a coefficient's top one, and adds what the limb below it carried. */
BE_INLINE be_vec be_carry(be_vec x, be_vec *carry, int j) {
  const be_vec below = *carry;
  if (j % BE_M == BE_M - 1) return be_add(x, below);
  *carry = _mm256_srai_epi32(be_add(x, be_constants(be_masks)[1]), BE_RADIX);
  return be_add(be_sub(x, _mm256_slli_epi32(*carry, BE_RADIX)), below);
}

/* Makes f the factor whose limb j is the expression `limb_j`, carried first if `carried`. */
#define BE_FACTOR(f, form, carried, limb_j)                                      \
  do {                                                                           \
    be_vec blocks[BE_LEAVES], carries[BE_BLOCKS];                                \
    RT_UNROLL for (int block = 0; block < BE_BLOCKS; block++) {                  \
      const int j = block * BE_LEAF_LIMBS - 1;                                   \
      carries[block] = _mm256_setzero_si256();                                   \
      if (carried && BE_COEFFICIENTS == 1 && block) be_carry(limb_j, &carries[block], j); \
    }                                                                            \
    BE_LEAF_LOOP for (int at = 0; at < BE_LEAF_LIMBS; at++) {                    \
      RT_UNROLL for (int block = 0; block < BE_BLOCKS; block++) {                \
        const int j = block * BE_LEAF_LIMBS + at;                                \
        const be_vec x = limb_j;                                                 \
        blocks[block] = be_lay(carried ? be_carry(x, &carries[block], j) : x, form); \
      }                                                                          \
      be_spread(&f, at, blocks);                                                 \
    }                                                                            \
  } while (0)

enum be_pass { BE_LOWER_BY_UPPER, BE_LOWER_BY_LOWER, BE_ADD_UPPER_BY_UPPER };

/* t = a * b, perhaps plus `addend`, column by column. */
BE_INLINE void be_leaf(be_vec *t, const be_vec *addend, enum be_pass pass, const be_vec *a, const be_vec *b) {
  be_vec x[BE_LEAF_LIMBS], y[BE_LEAF_LIMBS];
  RT_UNROLL for (int j = 0; j < BE_LEAF_COLUMNS - 1; j++) {
    if (j < BE_LEAF_LIMBS) {
      x[j] = pass == BE_ADD_UPPER_BY_UPPER ? be_upper(a[j]) : a[j];
      y[j] = pass == BE_LOWER_BY_LOWER ? b[j] : be_upper(b[j]);
      if (BE_LEAF_LIMBS < 8) BE_PIN(x[j]); /* longer leaves read one factor from memory */
      BE_PIN(y[j]);
    }
    const int first = j < BE_LEAF_LIMBS ? 0 : j - BE_LEAF_LIMBS + 1;
    be_vec sum = be_times(x[first], y[j - first]);
    if (pass == BE_ADD_UPPER_BY_UPPER) sum = be_add(sum, addend[j]);
    BE_PIN(sum);
    RT_UNROLL for (int i = 1; i < BE_LEAF_LIMBS; i++)
      if (i > first && i <= j) BE_MAC(sum, x[i], y[j - i]);
    t[j] = sum;
  }
  if (BE_POSITIONAL_LEAVES && pass != BE_LOWER_BY_LOWER) t[BE_LEAF_COLUMNS - 1] = _mm256_setzero_si256();
}

/* r = a^2 in both slots. */
BE_FUNCTION void be_sqr(be_row *r, const be_factor *a) {
  be_leaves t;
  BE_LEAF_LOOP for (int l = 0; l < BE_LEAVES; l++) be_leaf(t.leaf[l], NULL, BE_LOWER_BY_UPPER, a->leaf[l], a->leaf[l]);
  be_reduce(r, &t);
}

/* r = a * b in both slots. */
BE_FUNCTION void be_mul(be_row *r, const be_factor *a, const be_factor *b) {
  be_leaves t;
  BE_LEAF_LOOP for (int l = 0; l < BE_LEAVES; l++) {
    be_vec in_registers[BE_LEAF_COLUMNS], *lower = BE_LEAF_LIMBS <= 5 ? in_registers : t.leaf[l];
    be_leaf(lower, NULL, BE_LOWER_BY_LOWER, a->leaf[l], b->leaf[l]);
    RT_FENCE(); /* the upper halves are free when they are loaded afresh */
    be_leaf(t.leaf[l], lower, BE_ADD_UPPER_BY_UPPER, a->leaf[l], b->leaf[l]);
  }
  be_reduce(r, &t);
}
