/* Rows, and what every way of multiplying them shares. Results keep their signed, uncarried columns; operands
 * are carried. madd52 is unsigned, so each operand comes with a bias: a multiple of p that makes it positive. */
#define BE_EACH_LIMB(j) RT_ROLL for (int j = 0; j < BE_FACTOR_LIMBS; j++)

/* In a fused kernel loops are unrolled and steps inlined, so that limbs can stay in registers. */
#define BE_EACH_LIMB_FUSED(j) BE_UNROLL for (int j = 0; j < BE_FACTOR_LIMBS; j++)
#ifdef ISOGC_EMULATE
#define BE_FUSED(step) step
#else
#define BE_FUSED(step) BE_PASTE_FUSED(step)
#define BE_PASTE_FUSED(step) step##_fused
#endif

#define BE_FACTOR_LIMBS ((BE_BATCHED ? RT_PARTS : 1) * BE_LIMBS)
typedef struct { be_vec limb[BE_FACTOR_LIMBS]; } be_factor;
#if BE_BATCHED
typedef struct { be_factor slot[2]; } be_row;
#else
typedef be_factor be_row;
#endif

/* A product before its reduction: the columns of each coefficient, or in a batch those of Karatsuba's leaves. */
#define BE_RUNS (BE_BATCHED ? BE_LEAVES : BE_COEFFICIENTS)
typedef struct { be_vec column[BE_RUNS][2 * BE_M]; } be_unreduced;

#define be_low_digit(x) be_and(x, be_splat(((int64_t)1 << BE_RADIX) - 1))

/* Cuts x to a digit, unless it is a top one, and adds what the one below it carried. */
BE_INLINE be_vec be_carry(be_vec x, be_vec *carry, int top) {
  const be_vec below = *carry;
  *carry = top ? be_splat(0) : be_shift(x);
  return be_add(top ? x : be_low_digit(x), below);
}

/* Makes f the factor whose limb j is the expression `limb_j`, carried first if `carried`. Steps lay it out. */
#define BE_FACTOR(f, form, carried, limb_j) BE_GATHER(BE_EACH_LIMB, f, carried, limb_j)
#define BE_FACTOR_FUSED(f, form, carried, limb_j) BE_GATHER(BE_EACH_LIMB_FUSED, f, carried, limb_j)
#define BE_GATHER(each_limb, f, carried, limb_j)                           \
  do {                                                                     \
    be_vec carry = be_splat(0);                                            \
    each_limb(j) {                                                         \
      const be_vec x = limb_j;                                             \
      f.limb[j] = carried ? be_carry(x, &carry, j % BE_M == BE_M - 1) : x; \
    }                                                                      \
  } while (0)

/* How a slot (re, im) is laid into its two lanes for a product. */
enum be_form {
  BE_AS_IS,
  BE_REAL,         /* (re, re) */
  BE_IMAGINARY,    /* (im, im) */
  BE_TIMES_I,      /* (-im, re) */
  BE_SQUARE_LEFT,  /* (re + im, 2 re) */
  BE_SQUARE_RIGHT, /* (re - im, im) */
  BE_SPLIT_LEFT,   /* (re, re), and (im, im) in the upper half */
  BE_SPLIT_RIGHT   /* (re, im), and (-im, re) in the upper half */
};

BE_INLINE be_vec be_lay(be_vec x, enum be_form form) {
  switch (form) {
  case BE_REAL: return be_parts(x, 0x00);
  case BE_IMAGINARY: return be_parts(x, 0xff);
  case BE_TIMES_I: return x = be_parts(x, 0x55), be_sub_in(x, 0x55, be_splat(0), x);
  case BE_SQUARE_LEFT: return be_add(be_parts(x, 0x00), be_parts(x, 0x55));
  case BE_SQUARE_RIGHT: return be_sub_in(x, 0x55, x, be_parts(x, 0x55));
  case BE_SPLIT_LEFT: return be_parts(x, 0xf0);
  case BE_SPLIT_RIGHT: return x = be_parts(x, 0x5a), be_sub_in(x, 0x50, be_splat(0), x);
  default: return x;
  }
}

/* Products lane by lane, and then in Fp2: squares, one row split between the halves, and two rows. */
enum be_kind { BE_PLAIN, BE_PLAIN_SQUARE, BE_COMPLEX_SQUARE, BE_ONE_ROW, BE_TWO_ROWS };
#define BE_FORM_OF(kind, side) (kind == BE_COMPLEX_SQUARE ? BE_SQUARE_##side : kind == BE_ONE_ROW ? BE_SPLIT_##side : BE_AS_IS)

/* Where the ways repeat, a step has a `split` of 2: both halves of the lanes work on each product. This sums them.
 * Such ways are only congruent, so a factor that is dealt out to the halves comes from the lower one alone. */
BE_INLINE be_vec be_merged(be_vec x, int split) {
  return split > 1 ? be_add(x, be_permute(x, x, 4, 5, 6, 7, 0, 1, 2, 3)) : x;
}

/* Each way of multiplying defines be_multiply_limbs, which takes two of these, and be_reduce_columns. */
typedef struct { const be_vec *limb; const int64_t *bias; } be_operand;

/* The optimiser would build a known table's entries in registers, which is slower than loading them. */
RT_INLINE const int64_t *be_unknown(const int64_t *table) {
  RT_OPAQUE("+r", table);
  return table;
}
