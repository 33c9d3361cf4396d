/* Reduction by a long base. A strip holds a few pairs of digits in registers, and adds their rows to the columns.
 * Two digits (x, y) meet two columns in a tile, which takes three products by Karatsuba's method transposed:
 * both columns get (x + y) * tile[0], the first y * tile[1], and the second x * tile[2].
 * The base is a multiple of p, plus 1, whose low BE_LAG pairs of limbs are zero, so a digit is its own quotient.
 * If that multiple is not p itself, the last pair goes with p, which keeps the result small. */
#define BE_PAIRS (BE_DIGITS / 2)
#define BE_STRIPS ((BE_PAIRS + BE_STRIP_PAIRS - 1) / BE_STRIP_PAIRS)
#define BE_EACH_PAIR(i) RT_UNROLL for (int i = 0; i < BE_STRIP_PAIRS; i++)

typedef struct {
  be_vec *t, *r; /* the strip's first column; for the last strip, the result */
  const be_vec *tiles, *last_tiles, *masks;
  be_vec x[BE_STRIP_PAIRS], y[BE_STRIP_PAIRS], both[BE_STRIP_PAIRS], carry;
} be_strip;

/* Pair k of the columns, with the strip's share. `inner` promises that every pair of digits has a whole tile there. */
BE_INLINE void be_tile_columns(be_vec *column, const be_strip *s, int k, int pairs, int last, int inner) {
  /* A column is lifted as it is finished, and centred too if it goes to the result. */
  be_vec shared = !inner && k < pairs ? s->masks[BE_LIFT] : last ? s->masks[BE_CENTRING_LIFT] : _mm256_setzero_si256();
  column[0] = s->t[BE_PIECES * 2 * k], column[1] = s->t[BE_PIECES * (2 * k + 1)];
  BE_EACH_PAIR(i) {
    const int with_p = last && BE_SCALES_LAST_PAIR && i == pairs - 1, m = k - BE_LAG - i, whole = BE_TILES - with_p;
    if (i >= pairs || !(inner || (m >= !with_p && m <= whole))) continue;
    const be_vec *tile = (with_p ? s->last_tiles : s->tiles) + 3 * m;
    if (inner || m < whole) BE_MAC(shared, s->both[i], tile[0]);
    BE_MAC(column[0], s->y[i], tile[1]);
    if (inner || m < whole) BE_MAC(column[1], s->x[i], tile[2]);
  }
  column[0] = be_add(column[0], shared), column[1] = be_add(column[1], shared);
  /* The base's first tile has only three terms anyway. Taken plainly, they do not hold up the next digits. */
  BE_EACH_PAIR(i) {
    if (inner || i != k - BE_LAG || i >= pairs - (last && BE_SCALES_LAST_PAIR)) continue;
    BE_MAC(column[0], s->x[i], s->tiles[0]);
    BE_MAC(column[1], s->x[i], s->tiles[1]);
    BE_MAC(column[1], s->y[i], s->tiles[0]);
  }
}

/* Puts those columns back, or in the last strip carries them into the result. */
BE_INLINE void be_strip_columns(be_strip *s, int k, int pairs, int last, int inner) {
  be_vec column[2];
  be_tile_columns(column, s, k, pairs, last, inner);
  RT_UNROLL for (int c = 0; c < 2; c++) {
    const int j = 2 * (k - pairs) + c;
    if (!last) s->t[BE_PIECES * (2 * k + c)] = column[c];
    if (!last || j >= BE_M) continue;
    s->carry = be_add(s->carry, column[c]);
    s->r[j] = j < BE_M - 1 ? be_sub(be_take_digit(&s->carry, s->masks), s->masks[BE_HALF]) : be_sub(s->carry, s->masks[BE_HALF] | be_splat(INT64_MIN));
  }
  RT_FENCE(); /* or the compiler keeps tiles for later columns, and spills */
}

BE_INLINE void be_take_digits(be_strip *s, int pairs, int last) {
  BE_EACH_PAIR(k) {
    if (k >= pairs) continue;
    const int with_p = last && BE_SCALES_LAST_PAIR && k == pairs - 1;
    const int centred = last && k >= pairs - 1 - BE_SCALES_LAST_PAIR; /* the top digit of each multiple */
    be_vec column[2];
    be_tile_columns(column, s, k, pairs, last, 0);
    s->carry = be_add(s->carry, column[0]);
    s->x[k] = with_p ? be_take_quotient(&s->carry, s->masks, 0) : be_take_digit(&s->carry, s->masks);
    if (with_p) BE_MAC(column[1], s->x[k], s->masks[BE_P_1]);
    else if (centred) column[1] = be_add(column[1], s->masks[BE_HALF]);
    s->carry = be_add(s->carry, column[1]);
    s->y[k] = with_p ? be_take_quotient(&s->carry, s->masks, 1) : be_take_digit(&s->carry, s->masks);
    if (centred && !with_p) s->y[k] = be_sub(s->y[k], s->masks[BE_HALF]);
    s->both[k] = be_add(s->x[k], s->y[k]);
  }
}

/* Finishes the strip's pairs of columns from `from` to just before `to`. */
BE_INLINE void be_run_strip(be_strip *s, int pairs, int last, int from, int to) {
  /* The columns before the first tile, those that some pairs reach, those that all do, and the same backwards. */
  const int start = BE_LAG + pairs, stop = BE_LAG + BE_TILES - (last && BE_SCALES_LAST_PAIR), end = BE_LAG + BE_TILES + pairs;
  const int low = start > from ? start : from;
  if (last) RT_ROLL for (int k = pairs; k < BE_LAG; k++) be_strip_columns(s, k, pairs, last, 0);
  BE_EACH_PAIR(i) if (BE_LAG + i >= from && i < pairs && BE_LAG + i < to) be_strip_columns(s, BE_LAG + i, pairs, last, 0);
  BE_TILE_LOOP for (int k = low; k < (stop < to ? stop : to); k++) be_strip_columns(s, k, pairs, last, 1);
  RT_UNROLL for (int i = 0; i <= BE_STRIP_PAIRS; i++)
    if (stop + i >= low && stop + i < end && stop + i < to) be_strip_columns(s, stop + i, pairs, last, 0);
  if (last) for (int k = end; 2 * (k - pairs) < BE_M; k++) be_strip_columns(s, k, pairs, last, 0);
}

/* Runs a strip, and takes the next one's digits. Each of those waits for the one before, so if there are
 * registers to spare they come as early as they can, and the rest of this strip runs beside them. */
BE_INLINE void be_next_strip(be_strip *s, int pairs, int next_is_last) {
  const int cut = BE_STRIP_PAIRS < 4 ? pairs + BE_STRIP_PAIRS + 1 : BE_COLUMNS + 6;
  be_run_strip(s, pairs, 0, pairs, cut);
  be_strip next = *s;
  next.t += BE_PIECES * 2 * pairs;
  if (next_is_last) be_take_digits(&next, BE_STRIP_PAIRS, 1);
  else be_take_digits(&next, BE_STRIP_PAIRS, 0);
  RT_FENCE();
  be_run_strip(s, pairs, 0, cut, BE_COLUMNS + 6);
  *s = next;
}

/* r = (offset + the leaves' product) / 2^(BE_RADIX * BE_DIGITS), in centred limbs. */
#if BE_FUSES
BE_INLINE
#else
BE_FUNCTION
#endif
void be_reduce(be_vec *r, be_leaves *t, int piece, const be_vec *offset) {
  const int first = BE_PAIRS - (BE_STRIPS - 1) * BE_STRIP_PAIRS;
  be_strip s;
  s.t = (be_vec *)(void *)t + piece, s.r = r, s.carry = be_splat(INT64_C(1) << (63 - BE_RADIX));
  s.tiles = be_constants(be_tiles), s.last_tiles = be_constants(be_last_tiles), s.masks = be_constants(be_masks);
  be_recombine(t, piece);
  RT_UNROLL for (int j = BE_PRODUCT_COLUMNS; j < BE_COLUMNS; j++) t->column[j][piece] = _mm256_setzero_si256();
  if (offset != (const void *)be_offset) /* a sum's earlier terms, which are lifted */
    RT_ROLL for (int j = 0; j < BE_COLUMNS; j++) t->column[j][piece] = be_add(t->column[j][piece], be_sub(offset[j], s.masks[BE_LIFT]));
  RT_FENCE();
  be_take_digits(&s, first, BE_STRIPS == 1);
  if (BE_STRIPS > 1 && first < BE_STRIP_PAIRS) be_next_strip(&s, first, BE_STRIPS == 2);
  RT_ROLL for (int k = first < BE_STRIP_PAIRS; k < BE_STRIPS - 1; k++) be_next_strip(&s, BE_STRIP_PAIRS, k == BE_STRIPS - 2);
  be_run_strip(&s, BE_STRIP_PAIRS, 1, BE_STRIP_PAIRS, BE_COLUMNS + 6);
}
