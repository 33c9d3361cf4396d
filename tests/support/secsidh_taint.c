/* Takes a private key that is marked as secret to dCTIDH's form and back. LAYER is the compat layer's source. */
#include LAYER

#include "secrets.h"

void declassify(void *data, size_t size) { MARK_PUBLIC(data, size); }

int main(void) {
    int8_t exponents[RT_PRIMES], again[RT_PRIMES];
    uint8_t stored[2 * RT_SLOTS];
    if (dctidh2048_keygen(exponents)) return 1;
    MARK_SECRET(exponents, sizeof exponents);
    rt_write_slots(stored, exponents);
    rt_follow_swaps(stored + RT_SLOTS, 1), rt_follow_swaps(stored + RT_SLOTS, 0);
    if (!rt_read_slots(again, stored)) return 2;
    MARK_PUBLIC(exponents, sizeof exponents), MARK_PUBLIC(again, sizeof again);
    return memcmp(exponents, again, sizeof again) ? 3 : 0;
}
