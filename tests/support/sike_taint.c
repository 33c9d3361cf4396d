/* Runs SIKE with its random bytes marked as uninitialised, so that valgrind or MemorySanitizer reports any branch
 * or address that depends on them. A second argument plants a branch on a secret key. */
#include <stdio.h>
#include <string.h>

#include "toy.h"
#include "secrets.h"

enum { N = 9, SS = TOY_SHARED_SECRET_BYTES };

static uint8_t pk[N][TOY_PUBLIC_KEY_BYTES], sk[N][TOY_SECRET_KEY_BYTES], ct[N][TOY_CIPHERTEXT_BYTES];
static uint8_t sent[N][SS], received[N][SS], secret_a[TOY_SECRET_A_BYTES], secret_b[TOY_SECRET_B_BYTES];
static uint8_t j[2][TOY_FP2_BYTES];

void declassify(void *data, size_t size) { MARK_PUBLIC(data, size); }

int test_random(uint8_t *out, size_t size) {
  static uint32_t state;
  for (size_t i = 0; i < size; i++) out[i] = (uint8_t)((state = state * 1664525 + 1013904223) >> 24);
  MARK_SECRET(out, size);
  return 0;
}

int main(int argc, char **argv) {
  int status[N];
  if (toy_use_backend(argv[1])) return 77;
  if (toy_keypair_batch(*pk, *sk, status, N) || toy_encaps_batch(*ct, *sent, *pk, status, N)) return 1;
  if (argc > 2 && sk[0][SS] & 1) puts("odd");

  /* One fails the check of its points, and one only the comparison. */
  ct[1][0] ^= 1, ct[2][TOY_PUBLIC_KEY_BYTES] ^= 1;
  if (toy_decaps_batch(*received, *ct, *sk, status, N)) return 1;
  for (int i = 0; i < N; i++) {
    uint8_t alone[SS];
    if (!memcmp(sent[i], received[i], SS) == (i == 1 || i == 2)) return 2;
    if (i < 3 && (toy_decaps(alone, ct[i], sk[i]) || memcmp(alone, received[i], SS))) return 3;
  }
  if (toy_keypair(*pk, *sk) || toy_encaps(*ct, *sent, *pk)) return 1;

  if (toy_secret_a(secret_a) || toy_secret_b(secret_b) || toy_public_a(pk[0], secret_a) ||
      toy_public_b(pk[1], secret_b) || toy_shared_a(j[0], pk[1], secret_a) || toy_shared_b(j[1], pk[0], secret_b))
    return 1;
  return memcmp(j[0], j[1], sizeof *j) ? 4 : 0;
}
