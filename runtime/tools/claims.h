/* Compares a step's result with what the bounds pass claims of it, and ends the program if that is false. */
#ifndef ISOGC_CLAIMS_H
#define ISOGC_CLAIMS_H
#include <stdio.h>
#include <stdlib.h>

/* The range of each limb but a coefficient's top one, and each coefficient's largest magnitude, in limbs.
 * On scalar the range is the value's own, and a `low` of 0 says that it is not negative. */
typedef struct { int64_t low, high; const uint64_t *values; } isogc_bound;
typedef struct { const char *name; int ways; unsigned slots[2]; isogc_bound bounds[2]; } isogc_claim;

static uint64_t isogc_claims_met;

static int isogc_count_claims(uint8_t *count) { return memcpy(count, &isogc_claims_met, sizeof isogc_claims_met), 0; }

static void isogc_refute(const isogc_claim *claim, const char *what) {
  fprintf(stderr, "%s: %s that the bounds pass claims\n", claim->name, what);
  _Exit(ISOGC_FOUND);
}

static void isogc_compare(const isogc_claim *claim, int slot, int coefficient, const __int128 *limb, int limbs, int radix) {
  const isogc_bound *bound = &claim->bounds[slot];
  for (int j = 0; radix < 64 && j < limbs - 1; j++)
    if (limb[j] < bound->low || limb[j] > bound->high) isogc_refute(claim, "a limb is outside the range");
  if (radix == 64 && !bound->low && limb[limbs - 1] < 0) isogc_refute(claim, "a value lacks the sign");
  for (int sign = -1; sign <= 1; sign += 2) {
    __int128 top = 0; /* of the bound plus or minus the value, which has the same sign */
    for (int j = 0; j < limbs; j++) top = (top >> radix) + bound->values[coefficient * limbs + j] + sign * limb[j];
    if (top < 0) isogc_refute(claim, "a value is above the size");
  }
}
#endif

/* slots[0] has a bit for each slot that the even ways use, and slots[1] for the odd ones. */
static void be_check_claim(const isogc_claim *claim, const be_row *row) {
  isogc_claims_met++;
  for (int unit = 0; unit < claim->ways * BE_INSTANCES; unit++) {
    const int way = unit / BE_INSTANCES, instance = unit % BE_INSTANCES;
    for (int at = 0; at < 2 * RT_PARTS * BE_COEFFICIENTS; at++) {
      const int slot = at % 2, part = at / 2 % RT_PARTS, coefficient = at / 2 / RT_PARTS;
      if (!(claim->slots[way % 2] >> slot & 1)) continue;
#ifdef BE_UNIT_LANES
      __int128 limb[BE_COEFFICIENT_LIMBS];
      for (int j = 0; j < BE_COEFFICIENT_LIMBS; j++) {
        const char *first_way = be_lane(row, instance, slot, part, coefficient * BE_COEFFICIENT_LIMBS + j);
        be_limb lane;
        memcpy(&lane, first_way + 8 * BE_UNIT_LANES * way, sizeof lane);
        limb[j] = lane;
      }
      isogc_compare(claim, slot, coefficient, limb, BE_COEFFICIENT_LIMBS, BE_RADIX);
#else
      __int128 limb[RT_WORDS];
      rt_int x;
      be_get_coefficient(&x, row, instance, slot, part, coefficient);
      for (int j = 0; j < RT_WORDS; j++) limb[j] = j < RT_WORDS - 1 ? (__int128)x.word[j] : (int64_t)x.word[j];
      isogc_compare(claim, slot, coefficient, limb, RT_WORDS, 64);
#endif
    }
  }
}
