/* The 256-bit operations of the AVX2 backend. The four lanes are a row's two slots, each (re, im) or in two ways,
 * or else four instances. A row's limb fits the signed low half of its lane, which is all that vpmuldq reads.
 * It fills the whole lane, so that a longer sum of limbs is exact until it is carried. */
typedef int32_t be_limb;
typedef __m256i be_vec;

#define BE_NEEDS RT_CPU_AVX2
#define BE_FUNCTION __attribute__((__target__("avx2"))) RT_FUNCTION
#define BE_INLINE __attribute__((__target__("avx2"))) RT_INLINE
#define BE_STEP BE_FUNCTION
#define BE_PIN(x) RT_OPAQUE("+x", x)

#define be_lanes(a, b, c, d) _mm256_setr_epi64x((int64_t)(a), (int64_t)(b), (int64_t)(c), (int64_t)(d))
#define be_splat _mm256_set1_epi64x
#define be_add _mm256_add_epi64
#define be_sub _mm256_sub_epi64
#define be_times _mm256_mul_epi32
#define BE_MAC(sum, x, y) do { sum = be_add(sum, be_times(x, y)); BE_PIN(sum); } while (0)

/* be_pick is (slot i of x, slot j of y). be_signs multiplies each slot by -1, 0 or 1. */
#if RT_PARTS == 2
#define be_pick(x, i, y, j) \
  (i == 0 && j == 1 ? _mm256_blend_epi32(x, y, 0xf0) : _mm256_permute2x128_si256(x, y, i | (2 + j) << 4))
#define be_signs(x, first, second) be_times(x, be_lanes(first, first, second, second))
#else
#define be_pick(x, i, y, j)                                                                     \
  (i == j ? i ? _mm256_unpackhi_epi64(x, y) : _mm256_unpacklo_epi64(x, y)                       \
          : i ? _mm256_alignr_epi8(y, x, 8) : _mm256_blend_epi32(x, y, 0xcc))
#define be_signs(x, first, second) be_signs_wide(x, first, second, first, second)
/* The same for the four slots of both ways: 0 to 3 are those of x, and 4 to 7 of y. */
#define be_pick_wide(x, y, ...) RT_PERMUTE(be_vec, x, y, __VA_ARGS__)
#define be_signs_wide(x, a, b, c, d) be_times(x, be_lanes(a, b, c, d))
#endif

/* Way 0 of x and way 1 of y; one way of x in both. */
#define be_alternate(x, y) _mm256_blend_epi32(x, y, 0xf0)
#define be_from_way(x, way) _mm256_permute4x64_epi64(x, way ? 0xee : 0x44)

/* From a byte for each lane, which says where be_shuffle takes its limb from. */
BE_INLINE be_vec be_lane_order(rt_word sources) {
  const be_vec lanes = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)sources));
  return _mm256_slli_epi64(lanes, 1) | _mm256_slli_epi64(lanes, 33) | be_splat(INT64_C(1) << 32);
}
#define be_shuffle _mm256_permutevar8x32_epi32

/* The high half of each lane, as a limb. */
#define be_upper(x) _mm256_castps_si256(_mm256_movehdup_ps(_mm256_castsi256_ps(x)))

/* In each slot, two 32-bit words of x and two of y, in the `order` of vshufps. */
#define be_words(x, y, order) _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(x), _mm256_castsi256_ps(y), order))

/* Loads the first lane of each slot into both, which takes no more than a load. */
#define be_first_lanes(address) _mm256_castpd_si256(_mm256_movedup_pd(_mm256_loadu_pd((const double *)(const void *)(address))))

/* From a bit for each lane. */
BE_INLINE be_vec be_lane_mask(rt_word lanes) {
  return be_sub(be_splat(0), _mm256_srlv_epi64(be_splat((int64_t)lanes), be_lanes(0, 1, 2, 3)) & be_splat(1));
}

#define be_choose(mask, x, y) ((y) ^ (((x) ^ (y)) & (mask)))

/* An opaque address keeps a constant in memory, where an instruction reads it for free. */
BE_INLINE const be_vec *be_constants(const void *table) {
  RT_OPAQUE("+r", table);
  return table;
}
