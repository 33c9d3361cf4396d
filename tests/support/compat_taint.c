/* Runs the samplers of two compat layers on random bytes that are marked as secret. */
#include <stdlib.h>

#include "csidh.h"
#include "highctidh.h"
#include "secrets.h"

void declassify(void *data, size_t size) { MARK_PUBLIC(data, size); }

void randombytes(void *out, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)out)[i] = (uint8_t)(rand() >> 8);
    MARK_SECRET(out, size);
}

int main(void) {
    private_key packed;
    highctidh_512_private_key key;
    csidh_private(&packed);
    highctidh_512_csidh_private(&key);
    return !highctidh_512_csidh_private_valid(&key);
}
