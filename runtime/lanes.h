/* Moves integers and lanes in and out of a vector backend's rows.
 * A row has a vector for each limb, whose lanes count through the parts, then the slots, then the ways.
 * In a batch the lanes are the instances, and each slot and part has vectors of its own. */
#define BE_LANES ((int)(sizeof(be_vec) / 8))
#define BE_UNIT_LANES (BE_LANES / BE_UNITS)
#define BE_LANES_OF(u) ((((rt_word)1 << BE_UNIT_LANES) - 1) << (u) * BE_UNIT_LANES)
#define BE_EACH_VECTOR(j) RT_ROLL for (int j = 0; j < (int)(sizeof(be_row) / sizeof(be_vec)); j++)
#define BE_VECTORS(row) ((be_vec *)(void *)(uintptr_t)(row))

RT_INLINE char *be_lane(const be_row *a, int instance, int slot, int part, int j) {
  const int element = RT_PARTS * slot + part;
  if (BE_BATCHED) return (char *)&BE_VECTORS(a)[element * BE_LIMBS + j] + 8 * instance;
  return (char *)&BE_VECTORS(a)[j] + 8 * element;
}

/* Gives limb j of every unit these values. */
BE_INLINE void be_set_limbs(be_row *r, int j, int64_t limb[2][2]) {
  if (BE_BATCHED) {
    RT_UNROLL for (int k = 0; k < 2 * RT_PARTS; k++) BE_VECTORS(r)[k * BE_LIMBS + j] = be_splat(limb[k / RT_PARTS][k % RT_PARTS]);
  } else if (RT_PARTS == 2) {
    BE_VECTORS(r)[j] = be_lanes(limb[0][0], limb[0][1], limb[1][0], limb[1][1]);
  } else {
    BE_VECTORS(r)[j] = be_lanes(limb[0][0], limb[1][0], limb[0][0], limb[1][0]);
  }
}

/* Chunk number `chunk` of the integers (x, 1), not yet in the working form. */
BE_FUNCTION void be_set_chunk(be_row *r, const rt_element *x, int chunk) {
  memset(r, 0, sizeof *r);
  RT_ROWS for (int j = 0; j < BE_COEFFICIENT_LIMBS; j++) {
    const int position = chunk * BE_CHUNK_BITS + j * BE_RADIX, left = BE_CHUNK_BITS - j * BE_RADIX;
    if (left <= 0) break;
    const int count = left < BE_RADIX || j == BE_COEFFICIENT_LIMBS - 1 ? left : BE_RADIX;
    for (int u = 0; u < BE_INSTANCES; u++) {
      int64_t limb[2][2] = {{0}, {!position}};
      for (int part = 0; part < RT_PARTS; part++) {
        limb[0][part] = (int64_t)rt_bits(&x[u].part[part], position, count);
        if (u) memcpy(be_lane(r, u, 0, part, j), &limb[0][part], 8);
      }
      if (!u) be_set_limbs(r, j, limb);
    }
  }
}

/* Two constants, each the limbs of its first `parts` parts, in every unit. */
BE_FUNCTION void be_fetch(be_row *r, const be_limb *first, const be_limb *second, int parts) {
  RT_ROLL for (int j = 0; j < BE_LIMBS; j++) {
    int64_t limb[2][2] = {{first[j], parts > 1 ? first[BE_LIMBS + j] : 0}, {second[j], parts > 1 ? second[BE_LIMBS + j] : 0}};
    be_set_limbs(r, j, limb);
  }
}

BE_FUNCTION void be_get_coefficient(rt_int *x, const be_row *a, int instance, int slot, int part, int coefficient) {
  int64_t limb[BE_COEFFICIENT_LIMBS];
  RT_ROWS for (int j = 0; j < BE_COEFFICIENT_LIMBS; j++) {
    be_limb lane; /* x86 and the emulation both keep it at the start of its 8 bytes */
    memcpy(&lane, be_lane(a, instance, slot, part, coefficient * BE_COEFFICIENT_LIMBS + j), sizeof lane);
    limb[j] = lane;
  }
  rt_from_limbs(x, limb, BE_COEFFICIENT_LIMBS, BE_RADIX);
}

/* From a secret bit for each lane. An optimiser that knew it for a mask would store only the lanes that it names. */
BE_INLINE be_vec be_hidden_mask(rt_word lanes) {
  const volatile be_vec mask = be_lane_mask(lanes);
  return mask;
}

BE_FUNCTION void be_select(be_row *r, const be_row *a, rt_word lanes) {
  ISOGC_SECRET(lanes);
  ISOGC_KERNEL(r, a);
  const be_vec mask = be_hidden_mask(lanes);
  BE_EACH_VECTOR(j) BE_VECTORS(r)[j] = be_choose(mask, BE_VECTORS(a)[j], BE_VECTORS(r)[j]);
}

BE_FUNCTION void be_swap(be_row *a, be_row *b, rt_word lanes) {
  ISOGC_SECRET(lanes);
  ISOGC_KERNEL(a, b);
  const be_vec mask = be_hidden_mask(lanes);
  BE_EACH_VECTOR(j) {
    const be_vec x = BE_VECTORS(a)[j], y = BE_VECTORS(b)[j];
    BE_VECTORS(a)[j] = be_choose(mask, y, x), BE_VECTORS(b)[j] = be_choose(mask, x, y);
  }
}

#if BE_WAYS > 1
/* Like be_select, but way k takes the source's way ways[k]. */
BE_FUNCTION void be_move_lanes(be_row *r, const be_row *a, rt_word lanes, rt_word sources) {
  ISOGC_SECRET(lanes), ISOGC_SECRET(sources);
  ISOGC_KERNEL(r, a);
  const be_vec mask = be_hidden_mask(lanes), order = be_lane_order(sources);
  BE_EACH_VECTOR(j) r->limb[j] = be_choose(mask, be_shuffle(a->limb[j], order), r->limb[j]);
}

BE_INLINE void be_move(be_row *r, const be_row *a, rt_word lanes, const int *ways) {
  rt_word sources = 0; /* a byte for each lane */
  RT_UNROLL for (int k = 0; k < BE_LANES; k++)
    sources |= (rt_word)(ways[k / BE_UNIT_LANES] * BE_UNIT_LANES + k % BE_UNIT_LANES) << 8 * k;
  be_move_lanes(r, a, lanes, sources);
}

BE_INLINE void be_join(be_row *both, const be_row *a, const be_row *b) {
  BE_EACH_LIMB(j) both->limb[j] = be_alternate(a->limb[j], b->limb[j]);
}

BE_INLINE void be_split(be_row *a, be_row *b, const be_row *both) {
  BE_EACH_LIMB(j) {
    const be_vec x = both->limb[j];
    a->limb[j] = be_from_way(x, 0), b->limb[j] = be_from_way(x, 1);
  }
}
#endif
