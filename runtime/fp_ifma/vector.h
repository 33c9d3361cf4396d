/* The 512-bit operations of the IFMA backend: real, or emulated in plain C and optionally counted.
 * Lanes count through the parts of an element, a row's two slots, and the ways; in a batch, the instances. */
typedef int64_t be_limb;

#ifndef ISOGC_EMULATE
#define BE_NEEDS RT_CPU_IFMA
#define BE_TARGET __attribute__((__target__("avx512f,avx512ifma"))) RT_ALIGNS_SPILLS
#define BE_UNROLL RT_UNROLL
typedef __m512i be_vec;
#define be_splat(x) _mm512_set1_epi64(x)
#define be_lanes(a, b, c, d) _mm512_setr4_epi64((be_limb)(a), (be_limb)(b), (be_limb)(c), (be_limb)(d))
#define be_twice(lanes) _mm512_broadcast_i64x4(_mm256_loadu_si256((const __m256i *)(lanes)))
#define be_add _mm512_add_epi64
#define be_sub _mm512_sub_epi64
#define be_and _mm512_and_si512
#define be_shift(x) _mm512_srai_epi64(x, BE_RADIX)
#define be_scale_high(x) _mm512_slli_epi64(x, 52 - BE_RADIX)
#define be_vector_at(lanes) _mm512_load_si512(lanes)
#define be_low _mm512_madd52lo_epu64
#define be_high _mm512_madd52hi_epu64
/* In the lanes that `mask` names: x - y; elsewhere: kept. */
#define be_sub_in(kept, mask, x, y) _mm512_mask_sub_epi64(kept, mask, x, y)
#define be_lower_halves(x, y) _mm512_inserti64x4(x, _mm512_castsi512_si256(y), 1)
#define be_add_in(x, mask, y) _mm512_mask_add_epi64(x, mask, x, y)
#define be_blend(mask, x, y) _mm512_mask_mov_epi64(y, mask, x)
#define be_keep(mask, x) _mm512_maskz_mov_epi64(mask, x)
/* Bit k of `choice` gives lane k the imaginary part of its slot, and not the real one. */
#define be_parts(x, choice) _mm512_castpd_si512(_mm512_permute_pd(_mm512_castsi512_pd(x), choice))
#define be_choose(mask, x, y) ((y) ^ (((x) ^ (y)) & (mask))) /* MemorySanitizer does not know vpternlog's intrinsic */
#define be_shuffle(x, order) _mm512_permutexvar_epi64(order, x)
/* Lane k gets the word, shifted right by k * `step` bits. */
#define be_spread_word(word, step) \
  _mm512_srlv_epi64(be_splat((int64_t)(word)), _mm512_setr_epi64(0, step, 2 * step, 3 * step, 4 * step, 5 * step, 6 * step, 7 * step))
#define BE_IN_ORDER(x) RT_OPAQUE("+v", x) /* x is computed here, and no later */
#define be_permute(x, y, ...) RT_PERMUTE(be_vec, x, y, __VA_ARGS__)
#ifdef __clang__
#define BE_PIN BE_IN_ORDER /* clang reorders products into long chains; gcc would add moves */
#else
#define BE_PIN(x) (void)0
#endif

#else
#define BE_NEEDS 0
#define BE_TARGET
#define BE_UNROLL RT_ROLL
typedef struct { uint64_t lane[8]; } be_vec;

enum { BE_MADD52, BE_ARITHMETIC, BE_PERMUTE, BE_FREE };
#ifdef ISOGC_COUNT
#define BE_COUNT(kind) rt_counts[kind]++
#else
#define BE_COUNT(kind) (void)0
#endif
#define BE_EMULATED(name, kind, lane_k, ...)          \
  RT_FUNCTION be_vec name(__VA_ARGS__) {              \
    be_vec r;                                         \
    BE_COUNT(kind);                                   \
    for (int k = 0; k < 8; k++) r.lane[k] = (lane_k); \
    return r;                                         \
  }

/* madd52 reads 52 bits of each factor, and adds one half of their 104-bit product. */
RT_INLINE uint64_t be_half_product(uint64_t x, uint64_t y, int high) {
  const uint64_t mask = ((uint64_t)1 << 52) - 1;
  uint64_t top = 0, bottom = rt_multiply_add(x & mask, y & mask, 0, &top);
  return high ? top << 12 | bottom >> 52 : bottom & mask;
}

RT_INLINE uint64_t be_secret_lane(be_vec x, uint64_t index) {
  uint64_t lane = 0;
  for (uint64_t k = 0; k < 8; k++) lane |= x.lane[k] & rt_hidden(rt_zero_mask(index ^ k));
  return lane;
}

BE_EMULATED(be_splat, BE_FREE, (uint64_t)x, int64_t x)
BE_EMULATED(be_lanes, BE_FREE, k & 2 ? (k & 1 ? d : c) : (k & 1 ? b : a), uint64_t a, uint64_t b, uint64_t c, uint64_t d)
BE_EMULATED(be_twice, BE_FREE, lanes[k % 4], const uint64_t *lanes)
BE_EMULATED(be_add, BE_ARITHMETIC, x.lane[k] + y.lane[k], be_vec x, be_vec y)
BE_EMULATED(be_sub, BE_ARITHMETIC, x.lane[k] - y.lane[k], be_vec x, be_vec y)
BE_EMULATED(be_and, BE_ARITHMETIC, x.lane[k] & y.lane[k], be_vec x, be_vec y)
BE_EMULATED(be_shift, BE_ARITHMETIC, (uint64_t)((int64_t)x.lane[k] >> BE_RADIX), be_vec x)
BE_EMULATED(be_scale_high, BE_ARITHMETIC, x.lane[k] << (52 - BE_RADIX), be_vec x)
BE_EMULATED(be_vector_at, BE_FREE, (uint64_t)lanes[k], const int64_t *lanes)
BE_EMULATED(be_low, BE_MADD52, t.lane[k] + be_half_product(x.lane[k], y.lane[k], 0), be_vec t, be_vec x, be_vec y)
BE_EMULATED(be_high, BE_MADD52, t.lane[k] + be_half_product(x.lane[k], y.lane[k], 1), be_vec t, be_vec x, be_vec y)
BE_EMULATED(be_sub_in, BE_ARITHMETIC, mask >> k & 1 ? x.lane[k] - y.lane[k] : kept.lane[k], be_vec kept, int mask,
            be_vec x, be_vec y)
BE_EMULATED(be_lower_halves, BE_PERMUTE, (k < 4 ? x : y).lane[k % 4], be_vec x, be_vec y)
BE_EMULATED(be_add_in, BE_ARITHMETIC, x.lane[k] + (mask >> k & 1 ? y.lane[k] : 0), be_vec x, int mask, be_vec y)
BE_EMULATED(be_blend, BE_ARITHMETIC, (mask >> k & 1 ? x : y).lane[k], int mask, be_vec x, be_vec y)
BE_EMULATED(be_keep, BE_ARITHMETIC, mask >> k & 1 ? x.lane[k] : 0, int mask, be_vec x)
BE_EMULATED(be_parts, BE_PERMUTE, x.lane[(k & 6) | (choice >> k & 1)], be_vec x, int choice)
BE_EMULATED(be_permute_by, BE_PERMUTE, (from[k] & 8 ? y : x).lane[from[k] & 7], be_vec x, be_vec y, const int *from)
BE_EMULATED(be_choose, BE_ARITHMETIC, (mask.lane[k] & x.lane[k]) | (~mask.lane[k] & y.lane[k]), be_vec mask, be_vec x, be_vec y)
BE_EMULATED(be_shuffle, BE_PERMUTE, be_secret_lane(x, order.lane[k] & 7), be_vec x, be_vec order)
BE_EMULATED(be_spread_word, BE_ARITHMETIC, word >> k * step, uint64_t word, int step)
#define be_permute(x, y, ...) be_permute_by(x, y, (const int[]){__VA_ARGS__})
#define BE_IN_ORDER(x) (void)0
#define BE_PIN(x) (void)0
#endif

/* x, in a register and with its origin forgotten: the optimiser can neither load it again nor regroup its sum. */
#if RT_ASSEMBLY && !defined(ISOGC_EMULATE)
BE_TARGET RT_INLINE be_vec be_held(be_vec x) {
  __asm__("" : "+v"(x));
  return x;
}
#else
#define be_held(x) (x)
#endif

#define BE_FUNCTION BE_TARGET RT_FUNCTION
#ifdef ISOGC_EMULATE /* gcc 12 lets an indexed array that is local to a loop share its stack slot while it is in use */
#define BE_INLINE RT_FUNCTION
#else
#define BE_INLINE BE_TARGET RT_INLINE
#endif

/* be_pick_wide fills the four slots of two ways, from those of x (0 to 3) and y (4 to 7). be_alternate takes the
 * even ways of x and the odd ways of y, and be_from_way one way of each pair into both. */
#if RT_PARTS == 2
#define be_pick_wide(x, y, a, b, c, d) be_permute(x, y, 2 * a, 2 * a + 1, 2 * b, 2 * b + 1, 2 * c, 2 * c + 1, 2 * d, 2 * d + 1)
#define BE_SLOTS(a, b, c, d) (uint8_t)(0x03 * (a) | 0x0c * (b) | 0x30 * (c) | 0xc0 * (d))
#else
#define BE_LANE(slot, pair) ((slot) % 4 + (slot) / 4 * 8 + 4 * pair)
#define be_pick_wide(x, y, a, b, c, d) \
  be_permute(x, y, BE_LANE(a, 0), BE_LANE(b, 0), BE_LANE(c, 0), BE_LANE(d, 0), BE_LANE(a, 1), BE_LANE(b, 1), BE_LANE(c, 1), BE_LANE(d, 1))
#define BE_SLOTS(a, b, c, d) (uint8_t)(0x11 * (a) | 0x22 * (b) | 0x44 * (c) | 0x88 * (d))
#endif
#define be_pick(x, i, y, j) be_pick_wide(x, y, i, (j + 4), (i + 2), (j + 6)) /* (slot i of x, slot j of y) in each way */
#define be_alternate(x, y) be_blend(BE_SLOTS(1, 1, 0, 0), x, y)
#define be_from_way(x, w) be_pick_wide(x, x, (2 * w), (2 * w + 1), (2 * w), (2 * w + 1))

/* From a bit for each lane, and from a byte for each lane that names its source. */
#define be_lane_mask(lanes) be_sub(be_splat(0), be_and(be_spread_word(lanes, 1), be_splat(1)))
#define be_lane_order(sources) be_spread_word(sources, 8)

/* Multiplies each slot by -1, 0 or 1. */
BE_INLINE be_vec be_signs_wide(be_vec x, int a, int b, int c, int d) {
  if (!(a && b && c && d)) x = be_keep(BE_SLOTS(a != 0, b != 0, c != 0, d != 0), x);
  return (a | b | c | d) < 0 ? be_sub_in(x, BE_SLOTS(a < 0, b < 0, c < 0, d < 0), be_splat(0), x) : x;
}
#define be_signs(x, first, second) be_signs_wide(x, first, second, first, second)

#define BE_M BE_COEFFICIENT_LIMBS
#define BE_COLUMNS (BE_DIGITS + BE_M)

#define be_quotient(column) (BE_ZERO_LIMBS ? column : be_low(be_splat(0), column, be_splat(BE_NEGATED_INVERSE)))
