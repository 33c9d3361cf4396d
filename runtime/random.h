/* Fresh random bytes. Returns 0 on success. */
#ifdef ISOGC_RANDOMBYTES
int ISOGC_RANDOMBYTES(uint8_t *, size_t);
RT_FUNCTION int rt_random_bytes(uint8_t *rt_out, size_t rt_size) { return ISOGC_RANDOMBYTES(rt_out, rt_size); }
#else
#include <errno.h>
#include <sys/random.h>

RT_FUNCTION int rt_random_bytes(uint8_t *out, size_t size) {
  while (size) {
#ifdef __linux__
    const ptrdiff_t got = getrandom(out, size, 0);
#else
    const size_t asked = size < 256 ? size : 256; /* the most that getentropy gives */
    const ptrdiff_t got = getentropy(out, asked) ? -1 : (ptrdiff_t)asked;
#endif
    if (got < 0 && errno != EINTR) return -1;
    if (got > 0) out += got, size -= (size_t)got;
  }
  return 0;
}
#endif
