/* Constant-time inversion by Bernstein and Yang's division steps, starting at delta = 1/2. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 rt_gcd_wide;
#define RT_GCD_RUNS 3
#else
typedef int64_t rt_gcd_wide;
#define RT_GCD_RUNS 1
#endif
#define RT_GCD_RADIX (20 * RT_GCD_RUNS) /* a run is 20 steps */
#define RT_GCD_LIMBS (RT_P_BITS + 2 < RT_GCD_RADIX ? 2 : (RT_P_BITS + 2) / RT_GCD_RADIX + 1)
#define RT_GCD_MASK (((int64_t)1 << RT_GCD_RADIX) - 1)
/* At most 2.304 steps for each bit of p, and a few more, bring g to 0. */
#define RT_GCD_STEPS (RT_P_BITS * 2305 / 1000 + 4)
#define RT_GCD_ROUNDS ((RT_GCD_STEPS + RT_GCD_RADIX - 1) / RT_GCD_RADIX)

typedef int64_t rt_gcd_matrix[2][2];
typedef int64_t rt_gcd_pair[2][RT_GCD_LIMBS]; /* only the top limbs are signed */

/* What the steps of a round share. `lead` is -delta - 1/2, and `low` has the low bits of f and g.
 * The rest is for square.h. Bit 1 of `flips` is what those bits do to their Jacobi symbol. The matrix's first row only
 * ever turns one way, and by less than half a turn in a step: `half_turns` counts the whole halves, mod 4. */
typedef struct { rt_gcd_matrix matrix; rt_word lead, low[2], flips, half_turns; } rt_gcd_round;

/* How often a linear form of that row has changed sign: once in each half turn, and perhaps once more. */
RT_INLINE rt_word rt_gcd_sign_changes(rt_word half_turns, rt_word changed) { return half_turns + ((half_turns ^ changed) & 1); }

/* (f, g) = (p, x) */
RT_FUNCTION void rt_gcd_start(rt_gcd_pair pair, const rt_int *x) {
  const rt_int modulus = rt_constant(rt_p);
  RT_ROWS for (int i = 0; i < RT_GCD_LIMBS; i++) {
    pair[0][i] = (int64_t)rt_bits(&modulus, i * RT_GCD_RADIX, RT_GCD_RADIX);
    pair[1][i] = (int64_t)rt_bits(x, i * RT_GCD_RADIX, RT_GCD_RADIX);
  }
}

/* One step: g = g / 2 if it is even, and else (g + f) / 2; but if delta > 0 too, (f, g) = (g, (g - f) / 2).
 * f is odd, so `half_f` leaves out its lowest bit. */
RT_INLINE void rt_gcd_step(int64_t *half_f, int64_t *g, rt_word *lead) {
  const int64_t half_g = *g >> 1;
#if RT_ASSEMBLY /* three instructions from one g to the next */
  int64_t addend = *half_f ^ (int64_t)*lead >> 63, raised = half_g + 1; /* ~f + 1 is -f */
  rt_word next = *lead - 1;
  __asm__("testb $1, %b[g]\ncmovzq %[ones], %[addend]\n"
          "testq %[ahead], %[g]\ncmovnzq %[half_g], %[half_f]\ncmovnzq %[swapped], %[next]"
          : [addend] "+&r"(addend), [half_f] "+&r"(*half_f), [next] "+&r"(next), "+r"(raised)
          : [g] "r"(*g), [half_g] "r"(half_g), [ahead] "r"(*lead >> 63), [swapped] "r"(~*lead - 1), [ones] "r"((int64_t)-1)
          : "cc");
  *g = raised + addend, *lead = next;
#else
  const int64_t ahead = (int64_t)rt_mask(*lead >> 63), odd = (int64_t)rt_mask((rt_word)*g & 1), swap = ahead & odd;
  *g = half_g + (((*half_f ^ ahead) + 1) & odd);
  *half_f ^= (*half_f ^ half_g) & swap;
  *lead = (*lead ^ (rt_word)swap) - 1;
#endif
}

RT_INLINE void rt_gcd_start_round(rt_gcd_round *round, rt_gcd_pair pair) {
  RT_UNROLL for (int k = 0; k < 2; k++) round->low[k] = (rt_word)pair[k][0] | (rt_word)pair[k][1] << RT_GCD_RADIX;
  round->half_turns = 0;
}

/* Takes 20 steps. One word holds the low 21 bits of f or g, signed, and above them its row (u, v) of the matrix.
 * That ends at bits 21 and 42, with -2^20 < u <= 2^20. */
RT_INLINE void rt_gcd_run(rt_gcd_round *round, int first) {
  int64_t word[2], matrix[2][2];
  rt_word rises = 0, halvings = 0;
  RT_UNROLL for (int k = 0; k < 2; k++) word[k] = ((int64_t)(round->low[k] << 43) >> 43) + ((int64_t)1 << (41 + 21 * k));
  word[0] >>= 1;
  _Pragma("GCC unroll 5") for (int i = 0; i < 20; i++) {
    const rt_word before = (rt_word)word[0];
    rt_gcd_step(&word[0], &word[1], &round->lead);
    rises ^= (rt_word)word[0] & ~before, halvings ^= before;
  }
  round->flips ^= (rises ^ halvings) << 1 ^ halvings;
  round->half_turns += 2 * (rises >> 63) - ((rt_word)word[0] >> 63); /* the word's sign is its row's */
  word[0] = 2 * word[0] + 1;
  const rt_word f = round->low[0], g = round->low[1];
  RT_UNROLL for (int k = 0; k < 2; k++) {
    const int64_t raised = word[k] + ((int64_t)1 << 41) - (1 << 20); /* so that no field borrows */
    matrix[k][0] = (raised >> 21 & 0x1fffff) - 0xfffff, matrix[k][1] = raised >> 42;
    round->low[k] = ((rt_word)matrix[k][0] * f + (rt_word)matrix[k][1] * g) >> 20;
  }
  RT_UNROLL for (int j = 0; j < 2; j++) {
    const int64_t upper = first ? j == 0 : round->matrix[0][j], lower = first ? j == 1 : round->matrix[1][j];
    RT_UNROLL for (int k = 0; k < 2; k++) round->matrix[k][j] = matrix[k][0] * upper + matrix[k][1] * lower;
  }
  const rt_word turned = ((rt_word)round->matrix[0][1] - ((rt_word)round->matrix[0][0] >> 63)) >> 63;
  if (!first) round->half_turns = rt_gcd_sign_changes(round->half_turns, turned);
}

/* Returns the limb of sum + *carry, and leaves the rest in *carry. */
RT_INLINE int64_t rt_gcd_limb(rt_gcd_wide sum, int64_t *carry) {
  sum += *carry;
  *carry = (int64_t)(sum >> RT_GCD_RADIX);
  return (int64_t)sum & RT_GCD_MASK;
}

RT_INLINE rt_gcd_wide rt_gcd_column(const int64_t *row, rt_gcd_pair pair, int i) {
  return (rt_gcd_wide)row[0] * pair[0][i] + (rt_gcd_wide)row[1] * pair[1][i];
}

/* pair = matrix * pair / 2^RT_GCD_RADIX. If there are more limbs than these, the top one is spoilt. */
RT_INLINE void rt_gcd_update(rt_gcd_pair pair, rt_gcd_matrix matrix, int limbs) {
  int64_t carry[2] = {0, 0};
  RT_UNROLL for (int k = 0; k < 2; k++) rt_gcd_limb(rt_gcd_column(matrix[k], pair, 0), &carry[k]);
  RT_ROLL for (int i = 1; i < limbs; i++) {
    RT_UNROLL for (int k = 0; k < 2; k++) pair[k][i - 1] = rt_gcd_limb(rt_gcd_column(matrix[k], pair, i), &carry[k]);
  }
  RT_UNROLL for (int k = 0; k < 2; k++) pair[k][limbs - 1] = carry[k];
}

/* r = row * pair / 2^RT_GCD_RADIX mod p. All stay between -2p and p. */
RT_INLINE void rt_gcd_combine(int64_t *r, const int64_t *row, rt_gcd_pair pair, const int64_t *p) {
  const rt_gcd_wide low = rt_gcd_column(row, pair, 0);
  rt_word lift = 0;
  RT_UNROLL for (int k = 0; k < 2; k++) lift += (rt_word)row[k] & rt_mask((rt_word)pair[k][RT_GCD_LIMBS - 1] >> 63);
  const int64_t multiple = (int64_t)(lift - ((lift - (rt_word)low * RT_NEGATED_INVERSE) & RT_GCD_MASK));
  int64_t carry = 0;
  rt_gcd_limb(low + (rt_gcd_wide)multiple * p[0], &carry);
  RT_ROLL for (int i = 1; i < RT_GCD_LIMBS; i++) r[i - 1] = rt_gcd_limb(rt_gcd_column(row, pair, i) + (rt_gcd_wide)multiple * p[i], &carry);
  r[RT_GCD_LIMBS - 1] = carry;
}

/* Replaces a plain x by its inverse, between -2p and 2p; zero stays zero. */
RT_FUNCTION void rt_invert(rt_int *x) {
  int64_t p[RT_GCD_LIMBS];
  rt_gcd_pair remainders, cofactors[2] = {{{0}, {1}}}; /* each remainder is its cofactor times x, mod p */
  rt_gcd_round round = {.lead = ~(rt_word)0};
  rt_gcd_start(remainders, x);
  memcpy(p, remainders[0], sizeof p);
  RT_ROLL for (int done = 0; done < RT_GCD_ROUNDS; done++) {
    rt_gcd_matrix earlier; /* the cofactors lag by a round, which fills the time that the steps spend waiting */
    memcpy(earlier, round.matrix, sizeof earlier);
    rt_gcd_start_round(&round, remainders);
    RT_UNROLL for (int k = 0; k < 3; k++) {
      if (k < RT_GCD_RUNS) rt_gcd_run(&round, !k);
      if (k < 2 && done) rt_gcd_combine(cofactors[done & 1][k], earlier[k], cofactors[~done & 1], p);
    }
    const int needed = RT_GCD_ROUNDS - done + 1; /* a limb for each round, and one for the sign of f = 1 or -1 */
    rt_gcd_update(remainders, round.matrix, needed < RT_GCD_LIMBS ? needed : RT_GCD_LIMBS);
  }
  const int64_t negative = (int64_t)rt_mask((rt_word)remainders[0][0] >> 1 & 1);
  int64_t *inverse = remainders[1];
  rt_gcd_combine(inverse, round.matrix[0], cofactors[~RT_GCD_ROUNDS & 1], p);
  for (int i = 0; i < RT_GCD_LIMBS; i++) inverse[i] = (inverse[i] ^ negative) - negative;
  rt_from_limbs(x, inverse, RT_GCD_LIMBS, RT_GCD_RADIX);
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
