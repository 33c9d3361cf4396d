/* A program for PQCrypto-SIDH. It knows nothing of isogc. */
#include <stdio.h>
#include <string.h>

#include "P434_api.h"

int main(void) {
  unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES], ct[CRYPTO_CIPHERTEXTBYTES];
  unsigned char sent[CRYPTO_BYTES], received[CRYPTO_BYTES];

  if (crypto_kem_keypair_SIKEp434(pk, sk) || crypto_kem_enc_SIKEp434(ct, sent, pk) ||
      crypto_kem_dec_SIKEp434(received, ct, sk)) {
    fputs("no random bytes\n", stderr);
    return 1;
  }
  if (memcmp(sent, received, CRYPTO_BYTES)) {
    fputs("the secrets differ\n", stderr);
    return 1;
  }
  printf("%s: both sides have ", CRYPTO_ALGNAME);
  for (int i = 0; i < CRYPTO_BYTES; i++) printf("%02x", sent[i]);
  putchar('\n');
  return 0;
}
