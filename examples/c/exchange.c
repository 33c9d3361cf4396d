/* A key exchange, written for highctidh. */
#include <stdio.h>
#include <string.h>

#include "highctidh.h"

int main(void) {
  highctidh_512_private_key alice, bob;
  highctidh_512_public_key alice_public, bob_public, alice_secret, bob_secret;

  highctidh_512_csidh_private(&alice);
  highctidh_512_csidh_private(&bob);
  if (!highctidh_512_csidh(&alice_public, &highctidh_512_base, &alice) ||
      !highctidh_512_csidh(&bob_public, &highctidh_512_base, &bob) ||
      !highctidh_512_csidh(&alice_secret, &bob_public, &alice) ||
      !highctidh_512_csidh(&bob_secret, &alice_public, &bob)) {
    fputs("a key was refused\n", stderr);
    return 1;
  }

  /* A protocol would hash the secret, and use the digest as its key. */
  if (memcmp(&alice_secret, &bob_secret, sizeof bob_secret)) {
    fputs("the secrets differ\n", stderr);
    return 1;
  }
  puts("C: Alice and Bob share a secret");
  return 0;
}
