/* Rows of signed limbs, and the factors made from them: a factor holds the operands of Karatsuba's leaves.
 * In Fp2 it carries a second limb in the high half of each lane, so one addition sums both. */
#define BE_M BE_COEFFICIENT_LIMBS
#define BE_PIECES (BE_BATCHED ? RT_PARTS : 1) /* the vectors that one limb of a step's operand or result takes */

#if BE_UNROLLED
#define BE_LEAF_LOOP RT_UNROLL
#define BE_STAGE BE_INLINE
#else
#define BE_LEAF_LOOP RT_ROLL
#define BE_STAGE BE_FUNCTION
#endif

#define BE_EACH_LIMB(j) BE_LEAF_LOOP for (int j = 0; j < BE_PIECES * BE_LIMBS; j++)

/* The entries of be_masks. Only strips have the last three. */
enum {
  BE_DIGIT, BE_HALF, BE_LESS_HALF, BE_HALF_LESS_HALF_CARRY, BE_NEGATED_INVERSE, BE_P_0, BE_P_1, BE_LIFT, BE_CENTRING_LIFT
};

/* What a step works on: a whole row, or in a batch one slot. */
typedef struct { be_vec limb[BE_PIECES * BE_LIMBS]; } be_slot;
#if BE_BATCHED
typedef struct { be_slot slot[2]; } be_row;
#else
typedef be_slot be_row;
#endif
typedef struct { be_vec leaf[BE_LEAVES][BE_LEAF_LIMBS]; } be_factor;

/* In a batch every form is re, and above it im. */
enum be_form {
  BE_LEFT,  /* (re, re), and above them (-im, im); for paired leaves just (re, im) */
  BE_RIGHT, /* (re, im), and above them (im, re); for paired leaves (re - im, re + im), and im above the second */
  BE_SQUARE /* (re + im, 2 re), and above them (re - im, im) */
};

/* The 32-bit words of each slot in the `order` of vpshufd, times these signs. */
#define BE_SIGNED(x, order, ...) _mm256_sign_epi32(_mm256_shuffle_epi32(x, order), _mm256_setr_epi32(__VA_ARGS__, __VA_ARGS__))

BE_INLINE be_vec be_lay(const be_vec *pieces, enum be_form form) {
  const be_vec x = pieces[0];
  if (RT_PARTS == 1) return x;
  if (BE_BATCHED) return _mm256_blend_epi32(x, _mm256_shuffle_epi32(pieces[BE_PIECES - 1], 0xa0), 0xaa);
  if (form == BE_LEFT) return BE_PAIRS_LEAVES ? x : BE_SIGNED(x, 0x88, 1, -1, 1, 1);
  if (form == BE_RIGHT && !BE_PAIRS_LEAVES) return _mm256_shuffle_epi32(x, 0x28);
  return _mm256_add_epi32(_mm256_shuffle_epi32(x, 0x80), form == BE_RIGHT ? BE_SIGNED(x, 0xaa, -1, 0, 1, 0) : BE_SIGNED(x, 0x0a, 1, -1, 1, 0));
}

/* Stores limb `at` of each leaf, given those of the blocks. */
BE_INLINE void be_spread(be_factor *f, int at, be_vec *x, int from) {
  RT_UNROLL for (int l = 0; l < BE_LEAVES; l++) {
    if (l >= BE_BLOCKS) x[l] = _mm256_add_epi32(x[be_halves[l][0]], x[be_halves[l][1]]);
    if (RT_PARTS == 1 || BE_PAIRS_LEAVES) BE_PIN(x[l]); /* or gcc copies with slow string instructions */
    if (l >= from) f->leaf[l][at] = x[l];
  }
}

/* Many leaves would make every kernel long. Then a kernel makes the blocks as one run, and a function the rest. */
#define BE_RUNS (BE_COEFFICIENTS == 1 && BE_LEAVES > 9 ? 1 : BE_BLOCKS)
#define BE_RUN_LIMBS (BE_BLOCKS / BE_RUNS * BE_LEAF_LIMBS)

BE_FUNCTION void be_spread_blocks(be_factor *f) {
  RT_ROLL for (int at = 0; at < BE_LEAF_LIMBS; at++) {
    be_vec x[BE_LEAVES];
    RT_UNROLL for (int l = 0; l < BE_BLOCKS; l++) x[l] = f->leaf[l][at];
    be_spread(f, at, x, BE_BLOCKS);
  }
}

BE_INLINE void be_put_limbs(be_factor *f, int at, be_vec *x) {
  if (BE_RUNS == BE_BLOCKS) {
    be_spread(f, at, x, 0);
  } else {
    BE_PIN(x[0]);
    ((be_vec *)(void *)f)[at] = x[0];
  }
}

/* The multiple of coefficient i's base that is nearest to it, as far as its top limb tells. */
BE_INLINE be_vec be_nearest_multiple(be_vec top, int i) {
  const be_vec scaled = be_times(top, be_constants(be_reciprocals)[i]);
  return be_sub(_mm256_srli_epi64(be_add(scaled, be_splat(INT64_C(1) << 62 | INT64_C(1) << 47)), 48), be_splat(1 << 14));
}

/* Limb `at` of coefficient i, once those multiples have moved to the coefficient above, and from the last to the first. */
BE_INLINE be_vec be_trimmed(be_vec x, int i, int at, const be_vec *multiples) {
  if (!at) x = be_add(x, multiples[(i + BE_COEFFICIENTS - 1) % BE_COEFFICIENTS]);
  return be_sub(x, be_times(multiples[i], be_constants(be_whole_bases)[i * BE_M + at]));
}

/* Centres a limb, unless it is a coefficient's top one, and adds what the limb below it carried.
 * A carry is kept less half a digit, which does the centring. Only the low half of the result is right. */
BE_INLINE be_vec be_carry(be_vec x, be_vec *carry, int top) {
  const be_vec *masks = be_constants(be_masks), below = *carry;
  if (top) return be_add(be_add(x, masks[BE_HALF]), below);
  x = be_add(x, masks[BE_HALF_LESS_HALF_CARRY]);
  *carry = _mm256_srli_epi64(x, BE_RADIX);
  return be_add(x & masks[BE_DIGIT], below);
}

/* Makes f the factor whose limb j is the expression `limb_j`. Zeros fill the last block.
 * The limbs are carried first if `carried` is 1, and trimmed before that if it is 2. */
#define BE_FACTOR(f, form, carried, limb_j)                                                                             \
  do {                                                                                                                  \
    be_vec runs_[BE_LEAVES], carries_[BE_RUNS * BE_PIECES], x_[BE_PIECES], multiples_[BE_PIECES][BE_COEFFICIENTS];      \
    RT_UNROLL for (int k_ = 0; k_ < (carried > 1) * BE_PIECES * BE_COEFFICIENTS; k_++) {                                \
      const int j = k_ * BE_M + BE_M - 1, i_ = k_ % BE_COEFFICIENTS;                                                    \
      multiples_[k_ / BE_COEFFICIENTS][i_] = be_nearest_multiple(limb_j, i_);                                           \
    }                                                                                                                   \
    RT_UNROLL for (int k_ = 0; k_ < BE_RUNS * BE_PIECES; k_++) {                                                        \
      const int run_ = k_ / BE_PIECES, piece_ = k_ % BE_PIECES, j = piece_ * BE_LIMBS + run_ * BE_RUN_LIMBS - 1;        \
      carries_[k_] = be_constants(be_masks)[BE_LESS_HALF];                                                              \
      if (carried && BE_COEFFICIENTS == 1 && run_) be_carry(BE_TRIM(carried, limb_j, -1), &carries_[k_], 0);            \
    }                                                                                                                   \
    BE_LEAF_LOOP for (int at_ = 0; at_ < BE_RUN_LIMBS; at_++) {                                                         \
      RT_UNROLL for (int k_ = 0; k_ < BE_RUNS * BE_PIECES; k_++) {                                                      \
        const int run_ = k_ / BE_PIECES, piece_ = k_ % BE_PIECES, last_ = run_ == BE_RUNS - 1;                          \
        const int j = piece_ * BE_LIMBS + run_ * BE_RUN_LIMBS + at_;                                                    \
        const int limbs_ = last_ ? BE_LIMBS - run_ * BE_RUN_LIMBS : BE_RUN_LIMBS;                                       \
        const int top_ = (last_ || BE_COEFFICIENTS > 1) && at_ == limbs_ - 1;                                           \
        x_[piece_] = _mm256_setzero_si256();                                                                            \
        if (at_ < limbs_) x_[piece_] = carried ? be_carry(BE_TRIM(carried, limb_j, at_), &carries_[k_], top_) : limb_j; \
        if (piece_ == BE_PIECES - 1) runs_[run_] = be_lay(x_, form);                                                    \
      }                                                                                                                 \
      be_put_limbs(&f, at_, runs_);                                                                                     \
    }                                                                                                                   \
    if (BE_RUNS < BE_BLOCKS) be_spread_blocks(&f);                                                                      \
  } while (0)
#define BE_TRIM(carried, x, at) \
  (carried < 2 ? x : be_trimmed(x, BE_COEFFICIENTS > 1 ? run_ : 0, (BE_COEFFICIENTS == 1) * run_ * BE_RUN_LIMBS + at, multiples_[piece_]))
