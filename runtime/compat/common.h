/* What every stand-in for a CSIDH library needs. RT_OURS(name) is a function of the library behind it. */
#include <stdbool.h>

/* The peers' randombytes cannot report a failure: it exits. */
RT_FUNCTION int rt_peer_source(uint8_t *out, size_t size) {
  randombytes(out, size);
  return 0;
}

RT_FUNCTION void rt_forget(void *data, size_t size) {
  for (volatile uint8_t *byte = data; size--;) *byte++ = 0;
}

/* 1 or 0, without a branch. */
RT_INLINE int rt_below(int64_t a, int64_t b) {
  uint64_t sign = (uint64_t)(a - b) >> 63;
  RT_OPAQUE("+r", sign);
  return (int)sign;
}

RT_INLINE int rt_same(int64_t a, int64_t b) { return 1 - rt_below(a, b) - rt_below(b, a); }

RT_INLINE int rt_revealed(int flag) {
  RT_DECLASSIFY(&flag, sizeof flag);
  return flag;
}

/* Turns native 64-bit words into little-endian ones, and back. */
RT_FUNCTION void rt_reorder_words(void *out, const void *in, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    uint64_t word;
    memcpy(&word, (const uint8_t *)in + at, 8);
    for (size_t i = 0; i < 8; i++) ((uint8_t *)out)[at + i] = (uint8_t)(word >> 8 * i);
  }
}
