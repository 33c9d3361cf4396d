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

/* 1 or 0, without a branch. If gcc saw that one side counts a loop, it would count by the secret difference. */
RT_INLINE int rt_below(int64_t a, int64_t b) {
  RT_OPAQUE("+r", a);
  RT_OPAQUE("+r", b);
  uint64_t sign = (uint64_t)(a - b) >> 63;
  RT_OPAQUE("+r", sign);
  return (int)sign;
}

RT_INLINE int rt_same(int64_t a, int64_t b) { return 1 - rt_below(a, b) - rt_below(b, a); }

RT_INLINE int rt_revealed(int flag) {
  RT_DECLASSIFY(&flag, sizeof flag);
  return flag;
}

/* Turns native words of `width` bytes into little-endian ones, and back. `out` may be `in`. */
RT_FUNCTION void rt_reorder(void *out, const void *in, size_t size, size_t width) {
  uint8_t *const bytes = memmove(out, in, size);
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) return;
  for (size_t at = 0; at < size; at++) {
    const size_t mirror = at ^ (width - 1);
    const uint8_t change = at < mirror ? bytes[at] ^ bytes[mirror] : 0;
    bytes[at] ^= change;
    bytes[mirror] ^= change;
  }
}
