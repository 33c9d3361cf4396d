/* A program written for the CSIDH reference and two sizes of highctidh. With OWN_RANDOMBYTES it has its own source.
 * It prints how often that was called, and a curve's low word. */
#include <stdio.h>
#include <string.h>

#include "csidh.h"
#include "fp.h"
#include "highctidh.h"

int exchange_by_short_names(void);

static unsigned long draws;

#ifdef OWN_RANDOMBYTES
void randombytes(void *out, size_t size) {
    static uint64_t state = 1;
    for (uint8_t *byte = out; size--;) *byte++ = (uint8_t)((state = state * 6364136223846793005u + 1) >> 56);
    draws++;
}
#endif

int main(void) {
    /* The same exponents in each library: 1 at the prime 3, and -1 at 5. */
    const private_key packed = {{0x1f}};
    const highctidh_511_private_key key_511 = {{1, -1}};
    const highctidh_512_private_key key_512 = {{1, -1}};
    public_key curve;
    highctidh_511_public_key curve_511;
    highctidh_512_public_key curve_512;
    if (!csidh(&curve, &base, &packed) || !highctidh_511_csidh(&curve_511, &highctidh_511_base, &key_511) ||
        !highctidh_512_csidh(&curve_512, &highctidh_512_base, &key_512))
        return 1;
    if (memcmp(&curve, &curve_511, sizeof curve) || memcmp(&curve, &curve_512, sizeof curve)) return 2;
    if (!exchange_by_short_names()) return 3;
    printf("%lu %llu\n", draws, (unsigned long long)curve.A.c[0]);
    return 0;
}
