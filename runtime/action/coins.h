/* Exactly uniform numbers from a random source. Only the rejections are revealed: what is kept is independent of them. */
#define RT_MOST_REJECTIONS 256 /* at most half the tries are rejected, so this many in a row mean a stuck source */

typedef int rt_source(uint8_t *out, size_t size);
typedef struct { rt_source *source; int failed; size_t left; uint8_t pool[256]; } rt_coins;

/* Once the source has failed, every byte is 0. */
RT_FUNCTION uint8_t rt_next_byte(rt_coins *coins) {
  if (!coins->left && !coins->failed) coins->failed = coins->source(coins->pool, coins->left = sizeof coins->pool) != 0;
  return coins->failed ? 0 : coins->pool[--coins->left];
}

/* Compares big-endian numbers. */
RT_FUNCTION int64_t rt_bytes_less(const uint8_t *a, const uint8_t *b, int size) {
  int64_t less = 0;
  while (size--) less = rt_less(a[size], b[size] + less);
  return less;
}

/* A big-endian number from 0 to `most`, which is public and has no leading zeros to spare. */
RT_FUNCTION void rt_uniform_bytes(rt_coins *coins, uint8_t *x, const uint8_t *most, int size) {
  uint8_t mask = most[0];
  for (int shift = 1; shift < 8; shift *= 2) mask |= mask >> shift;
  for (int tries = 0; tries < RT_MOST_REJECTIONS; tries++) {
    for (int i = 0; i < size; i++) x[i] = rt_next_byte(coins);
    x[0] &= mask;
    if (!rt_declassified(rt_bytes_less(most, x, size))) return;
  }
  coins->failed = 1;
}

/* One of 0 to count - 1, for a public count of at most 256. */
RT_FUNCTION int64_t rt_uniform(rt_coins *coins, int count) {
  const uint8_t most = (uint8_t)(count - 1);
  uint8_t x;
  rt_uniform_bytes(coins, &x, &most, 1);
  return x;
}
