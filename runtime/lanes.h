/* Moves integers in and out of a vector backend's rows. */

/* Chunk number `chunk` of the integers (x, 1), not yet in the working form. */
BE_FUNCTION void be_set_chunk(be_row *r, const rt_fp2 *x, int chunk) {
  memset(r, 0, sizeof *r);
  RT_ROLL for (int j = 0; j < BE_COEFFICIENT_LIMBS; j++) {
    const int position = chunk * BE_CHUNK_BITS + j * BE_RADIX, left = BE_CHUNK_BITS - j * BE_RADIX;
    if (left <= 0) break;
    const int count = left < BE_RADIX || j == BE_COEFFICIENT_LIMBS - 1 ? left : BE_RADIX;
    r->limb[j] = be_lanes(rt_bits(&x->part[0], position, count), rt_bits(&x->part[1], position, count), !position, 0);
  }
}

/* One real number in both slots. */
BE_FUNCTION void be_set_real(be_row *r, const int64_t *limb) {
  RT_ROLL for (int j = 0; j < BE_LIMBS; j++) r->limb[j] = be_lanes((rt_word)limb[j], 0, (rt_word)limb[j], 0);
}

BE_FUNCTION void be_get_coefficient(rt_int *x, const be_row *a, int slot, int part, int coefficient) {
  int64_t limb[BE_COEFFICIENT_LIMBS];
  RT_ROLL for (int j = 0; j < BE_COEFFICIENT_LIMBS; j++) {
    be_limb lane; /* x86 and the emulation both keep it at the start of its 8 bytes */
    memcpy(&lane, (const char *)&a->limb[coefficient * BE_COEFFICIENT_LIMBS + j] + 8 * (2 * slot + part), sizeof lane);
    limb[j] = lane;
  }
  rt_from_limbs(x, limb, BE_COEFFICIENT_LIMBS, BE_RADIX);
}
