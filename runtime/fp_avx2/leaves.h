/* The products of Karatsuba's leaves. Sums wrap in 64 bits, so only the true columns must fit.
 * A leaf is a run of code for BE_SHORT_LIMBS limbs, or is halved BE_HALVINGS times to get there. */
#define BE_SHORT_LIMBS (BE_LEAF_LIMBS >> BE_HALVINGS)
#define BE_LEAF_COLUMNS (2 * BE_LEAF_LIMBS)
#define BE_POSITIONAL_LEAVES (BE_COEFFICIENTS == 1 && BE_LEAVES > 1)

/* A reduction's columns for each coefficient. Those past a product's own are zero. */
#define BE_COLUMNS (BE_DIGITS + BE_M)
#define BE_PRODUCT_COLUMNS (2 * BE_M - 1)

/* Column j of piece k is at BE_PIECES * j + k. */
typedef union {
  be_vec leaf[BE_LEAVES][BE_PIECES * BE_LEAF_COLUMNS];
  be_vec column[BE_COLUMNS + 6][BE_PIECES]; /* of one coefficient, once recombined; the last tiles may reach past the top */
} be_leaves;

/* What a pass takes from the two halves of each lane. The last two give a lane to this leaf and one to the next. */
enum be_halves_as { BE_LOWER, BE_UPPER, BE_PLUS, BE_MINUS, BE_TWICE_LOWER, BE_RE_MINUS_IM_OF_PAIR, BE_IM_OF_PAIR };

BE_INLINE be_vec be_halves_as(enum be_halves_as how, const be_vec *x) {
  if (how == BE_LOWER) return *x;
  if (how == BE_TWICE_LOWER) return be_add(*x, *x);
  if (how == BE_IM_OF_PAIR) return be_words(*x, x[BE_SHORT_LIMBS], 0xff);
  if (how == BE_RE_MINUS_IM_OF_PAIR) {
    const be_vec parts = be_words(*x, x[BE_SHORT_LIMBS], 0x88);
    return be_sub(parts, be_upper(parts));
  }
  const be_vec upper = be_upper(*x);
  return how == BE_UPPER ? upper : how == BE_PLUS ? be_add(*x, upper) : be_sub(*x, upper);
}

/* t = start + a * b, or minus for a `sign` of -1, or a * b alone for 0. Column by column.
 * In a paired leaf's own pass, both lanes of a slot also get the first lane of the `shared` columns. */
BE_INLINE void be_pass(be_vec *t, const be_vec *start, int sign, enum be_halves_as a_as, const be_vec *a,
                       enum be_halves_as b_as, const be_vec *b, const char *shared) {
  be_vec x[BE_SHORT_LIMBS], y[BE_SHORT_LIMBS];
  RT_UNROLL for (int j = 0; j < 2 * BE_SHORT_LIMBS - 1; j++) {
    if (j < BE_SHORT_LIMBS) {
      x[j] = be_halves_as(a_as, a + j), y[j] = be_halves_as(b_as, b + j);
      if (BE_SHORT_LIMBS < 8) BE_PIN(x[j]); /* longer leaves read one factor from memory */
      BE_PIN(y[j]);
    }
    const int first = j < BE_SHORT_LIMBS ? 0 : j - BE_SHORT_LIMBS + 1;
    be_vec sum = be_times(x[first], y[j - first]);
    if (sign > 0) sum = be_add(sum, start[BE_PIECES * j]);
    if (BE_PAIRS_LEAVES && b_as == BE_LOWER) sum = be_add(sum, be_first_lanes(shared + j * sizeof sum));
    BE_PIN(sum);
    RT_UNROLL for (int i = 1; i < BE_SHORT_LIMBS; i++)
      if (i > first && i <= j) BE_MAC(sum, x[i], y[j - i]);
    t[BE_PIECES * j] = sign < 0 ? be_sub(start[BE_PIECES * j], sum) : sum;
  }
}

/* t = a^2, with each mixed product taken once. */
BE_INLINE void be_square_pass(be_vec *t, const be_vec *a) {
  be_vec x[BE_SHORT_LIMBS];
  RT_UNROLL for (int j = 0; j < 2 * BE_SHORT_LIMBS - 1; j++) {
    if (j < BE_SHORT_LIMBS) {
      x[j] = a[j];
      BE_PIN(x[j]);
    }
    const int first = j < BE_SHORT_LIMBS ? 0 : j - BE_SHORT_LIMBS + 1;
    be_vec sum = be_times(x[first], x[j - first]);
    RT_UNROLL for (int i = 1; i < BE_SHORT_LIMBS; i++)
      if (i > first && 2 * i < j) BE_MAC(sum, x[i], x[j - i]);
    if (2 * first < j) sum = be_add(sum, sum);
    if (2 * first < j && j % 2 == 0) BE_MAC(sum, x[j / 2], x[j / 2]);
    t[j] = sum;
  }
}

/* t = a * b, or a^2. If it `adds`, which needs one piece, t += a * b. */
BE_INLINE void be_short_leaf(be_vec *t, const be_vec *a, const be_vec *b, int square, int adds, const char *shared) {
  be_vec in_registers[BE_PIECES * 2 * BE_SHORT_LIMBS];
  be_vec *first = BE_SHORT_LIMBS <= (BE_BATCHED ? 3 : 5) ? in_registers : t + BE_PIECES - 1;
  if (RT_PARTS == 1) {
    if (square) be_square_pass(t, a);
    else be_pass(t, t, adds, BE_LOWER, a, BE_LOWER, b, NULL);
  } else if (!BE_BATCHED && square) {
    be_pass(t, t, 0, BE_LOWER, a, BE_UPPER, a, NULL);
  } else if (BE_PAIRS_LEAVES) {
    be_pass(t, t, adds, BE_LOWER, a, BE_LOWER, b, shared);
  } else if (!BE_BATCHED) {
    be_pass(first, t, adds, BE_LOWER, a, BE_LOWER, b, NULL);
    RT_FENCE(); /* the upper halves are free when they are loaded afresh */
    be_pass(t, first, 1, BE_UPPER, a, BE_UPPER, b, NULL);
  } else if (square) {
    be_pass(t, t, 0, BE_PLUS, a, BE_MINUS, a, NULL);
    RT_FENCE();
    be_pass(t + 1, t, 0, BE_TWICE_LOWER, a, BE_UPPER, a, NULL);
  } else { /* (a + bi)(c + di) = (a + b) c (1 + i) - b (c + d) - a (c - d) i */
    be_pass(first, t, 0, BE_PLUS, a, BE_LOWER, b, NULL);
    RT_FENCE();
    be_pass(t, first, -1, BE_UPPER, a, BE_PLUS, b, NULL);
    RT_FENCE();
    be_pass(t + 1, first, -1, BE_LOWER, a, BE_MINUS, b, NULL);
  }
  if (BE_COEFFICIENTS == 1 && !adds)
    for (int k = 1; k <= BE_PIECES; k++) t[BE_PIECES * 2 * BE_SHORT_LIMBS - k] = _mm256_setzero_si256();
}

/* Likewise for `count` leaves in a row. Paired leaves take three passes for two, since
 * (a + bi)(c + di) = a (c - d) + b (c + d) i + (a - b) d (1 + i), and the last product needs only one lane.
 * Of an odd count the first has no partner, but it reads the next leaf all the same. */
BE_INLINE void be_short_leaves(be_vec *t, const be_vec *a, const be_vec *b, int count, int square, int adds) {
  be_vec shared[2 * BE_SHORT_LIMBS];
  BE_LEAF_LOOP for (int l = 0; l < count; l++) {
    const int second = l && (count - l) % 2, at = l * BE_SHORT_LIMBS;
    if (BE_PAIRS_LEAVES && !square) {
      if (!second) be_pass(shared, NULL, 0, BE_RE_MINUS_IM_OF_PAIR, a + at, BE_IM_OF_PAIR, b + at, NULL);
      RT_FENCE();
    }
    be_short_leaf(t + 2 * BE_PIECES * at, a + at, b + at, square, adds, (const char *)shared + 8 * second);
  }
}

#if BE_HALVINGS
/* t = a * b, for `count` products in a row. A square ignores b. */
typedef void be_multiplier(be_vec *t, const be_vec *a, const be_vec *b, int count);

BE_FUNCTION void be_long_product_0(be_vec *t, const be_vec *a, const be_vec *b, int count) { be_short_leaves(t, a, b, count, 0, 0); }
BE_FUNCTION void be_long_square_0(be_vec *t, const be_vec *a, const be_vec *b, int count) { be_short_leaves(t, a, b, count, 1, 0); }

/* From three products of h limbs. Going depth first keeps the frames small. */
BE_INLINE void be_by_halves(be_vec *t, const be_vec *a, const be_vec *b, int h, be_multiplier *half, int square, be_vec *middle) {
  const int n = BE_PIECES * h;
  be_vec *x = t, *y = t + h; /* the middle product comes first */
  _Pragma("GCC unroll 4") for (int j = 0; j < h; j++) {
    x[j] = _mm256_sub_epi32(a[j], a[h + j]);
    if (!square) y[j] = _mm256_sub_epi32(b[j], b[h + j]);
  }
  half(middle, x, square ? x : y, 1), half(t, a, b, 2);
  _Pragma("GCC unroll 2") for (int j = 0; j < n; j++) {
    const be_vec both = be_add(t[n + j], t[2 * n + j]);
    t[n + j] = be_add(both, be_sub(t[j], middle[j]));
    t[2 * n + j] = be_add(both, be_sub(t[3 * n + j], middle[n + j]));
  }
}

#define BE_DOUBLE_LENGTH(name, square, level, below)                                         \
  BE_FUNCTION void name##level(be_vec *t, const be_vec *a, const be_vec *b, int count) {     \
    be_vec middle[BE_PIECES * BE_SHORT_LIMBS << level];                                      \
    const int h = BE_SHORT_LIMBS << below;                                                   \
    RT_ROLL for (int at = 0; at < 2 * h * count; at += 2 * h)                                \
      be_by_halves(t + 2 * BE_PIECES * at, a + at, b + at, h, name##below, square, middle);  \
  }
#define BE_LEVEL(level, below) BE_DOUBLE_LENGTH(be_long_product_, 0, level, below) BE_DOUBLE_LENGTH(be_long_square_, 1, level, below)
BE_LEVEL(1, 0) BE_LEVEL(2, 1) BE_LEVEL(3, 2) BE_LEVEL(4, 3) BE_LEVEL(5, 4)
#endif

BE_INLINE void be_whole_leaves(be_vec *t, const be_vec *a, const be_vec *b, int count, int square, int adds) {
#if BE_HALVINGS
  (void)adds, (square ? RT_WIDEST(be_long_square_, BE_HALVINGS) : RT_WIDEST(be_long_product_, BE_HALVINGS))(t, a, b, count);
#else
  be_short_leaves(t, a, b, count, square, adds);
#endif
}

/* t = a * b, or a^2. If it `adds`, t += a * b. */
BE_INLINE void be_all_leaves(be_leaves *t, const be_factor *a, const be_factor *b, int square, int adds) {
  if (!adds || (!BE_HALVINGS && BE_PIECES == 1)) {
    be_whole_leaves((be_vec *)(void *)t, (const be_vec *)(const void *)a, (const be_vec *)(const void *)b, BE_LEAVES, square, adds);
    return;
  }
  BE_LEAF_LOOP for (int l = 0; l < BE_LEAVES; l++) {
    be_vec term[BE_PIECES * BE_LEAF_COLUMNS];
    be_whole_leaves(term, a->leaf[l], b->leaf[l], 1, 0, 0);
    for (int j = 0; j < BE_PIECES * (BE_LEAF_COLUMNS - 1); j++) t->leaf[l][j] = be_add(t->leaf[l][j], term[j]);
  }
}

/* Column j of each coefficient of a product. With one coefficient, columns j + i * BE_LEAF_LIMBS for every i. */
#define BE_COLLECTED ((int)(sizeof be_collected / sizeof *be_collected))
BE_INLINE void be_collect_column(be_vec *columns, const be_leaves *t, int piece, int j) {
  be_vec v[BE_SUMS];
  RT_UNROLL for (int l = 0; l < BE_LEAVES; l++) {
    const be_vec *leaf = t->leaf[l] + piece;
    if (BE_POSITIONAL_LEAVES) v[2 * l] = leaf[BE_PIECES * j], v[2 * l + 1] = leaf[BE_PIECES * (BE_LEAF_LIMBS + j)];
    else v[l] = leaf[BE_PIECES * j];
    be_collect(v, l);
  }
  RT_UNROLL for (int i = 0; i < BE_COLLECTED; i++) columns[i] = v[be_collected[i]];
}

/* Turns the leaves of one coefficient into its columns. The lowest and the highest block are in place already. */
BE_INLINE void be_recombine(be_leaves *t, int piece) {
  BE_LEAF_LOOP for (int j = 0; j < BE_POSITIONAL_LEAVES * BE_LEAF_LIMBS; j++) {
    be_vec collected[BE_COLLECTED];
    be_collect_column(collected, t, piece, j);
    RT_UNROLL for (int i = 1; i < BE_COLLECTED - 1; i++) t->leaf[i / 2][BE_PIECES * (i % 2 * BE_LEAF_LIMBS + j) + piece] = collected[i];
  }
}

/* sums = column j of each coefficient, after be_recombine, plus that of `start`. */
BE_INLINE void be_product_column(be_vec *sums, const be_vec *start, const be_leaves *t, int piece, int j) {
  be_vec collected[BE_COLLECTED];
  if (BE_COEFFICIENTS == 1) collected[0] = t->column[j][piece];
  else if (j < BE_PRODUCT_COLUMNS) be_collect_column(collected, t, piece, j);
  RT_UNROLL for (int i = 0; i < BE_COEFFICIENTS; i++)
    sums[i] = j < BE_PRODUCT_COLUMNS ? be_add(collected[i], start[i * BE_COLUMNS + j]) : start[i * BE_COLUMNS + j];
}

/* Takes the low digit out of a finished column, which becomes the carry.
 * AVX2 cannot shift 64 signed bits, so be_offset has made the column positive. */
BE_INLINE be_vec be_take_digit(be_vec *column, const be_vec *masks) {
  const be_vec digit = *column & masks[BE_DIGIT];
  *column = _mm256_srli_epi64(*column, BE_RADIX);
  return digit;
}

/* Likewise, but takes the digit whose multiple of p's lowest limb clears the column's own. */
BE_INLINE be_vec be_take_quotient(be_vec *column, const be_vec *masks, int centred) {
  const be_vec scaled = be_times(*column, masks[BE_NEGATED_INVERSE]);
  be_vec digit = scaled & masks[BE_DIGIT];
  if (centred) digit = _mm256_srai_epi32(_mm256_slli_epi32(scaled, 32 - BE_RADIX), 32 - BE_RADIX);
  BE_MAC(*column, digit, masks[BE_P_0]);
  *column = _mm256_srli_epi64(*column, BE_RADIX);
  return digit;
}
