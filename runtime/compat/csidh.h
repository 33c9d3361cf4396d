/* The CSIDH reference's functions. A private key has two exponents in each byte, the first in the high nibble. */
const public_key base = {{{0}}};

/* As the reference draws, so that a seeded source gives the same key: it fills the low nibble first. */
void csidh_private(private_key *priv) {
  int8_t block[64];
  memset(priv, 0, sizeof *priv);
  for (int filled = 0; filled < NUM_PRIMES;) {
    randombytes(block, sizeof block);
    for (size_t i = 0; i < sizeof block && filled < NUM_PRIMES; i++) {
      if (rt_revealed(rt_below(block[i], -MAX_EXPONENT) | rt_below(MAX_EXPONENT, block[i]))) continue;
      priv->e[filled / 2] |= (int8_t)((block[i] & 15) << filled % 2 * 4);
      filled++;
    }
  }
  rt_forget(block, sizeof block);
}

RT_FUNCTION bool rt_act_packed(rt_action *act, public_key *out, const public_key *in, const private_key *priv) {
  int8_t exponents[NUM_PRIMES];
  for (int i = 0; i < NUM_PRIMES; i++) {
    const int nibble = (uint8_t)priv->e[i / 2] >> (i % 2 ? 0 : 4) & 15;
    exponents[i] = (int8_t)((nibble ^ 8) - 8);
  }
  const bool done = rt_peer_act(act, out, in, exponents);
  rt_forget(exponents, sizeof exponents);
  return done;
}

bool csidh(public_key *out, public_key const *in, private_key const *priv) {
  return rt_act_packed(RT_OURS(action_from), out, in, priv);
}

/* The reference exports these two, but its header does not declare them. */
bool validate(public_key const *in);
void action(public_key *out, public_key const *in, private_key const *priv);

bool validate(public_key const *in) { return rt_peer_validate(in); }

void action(public_key *out, public_key const *in, private_key const *priv) {
  rt_act_packed(RT_OURS(action_validated_from), out, in, priv);
}

/* The one field function that the reference's demo calls, to print a key. A value not below p gives 0.
 * It is weak, so a program may bring its own. */
__attribute__((__weak__)) void fp_dec(ui *x, fp const *y) {
  uint8_t a[RT_FP_BYTES];
  if (!rt_read_curve(a, y)) memset(a, 0, sizeof a);
  rt_reorder(x, a, sizeof a, sizeof(uint64_t));
  rt_forget(a, sizeof a);
}
