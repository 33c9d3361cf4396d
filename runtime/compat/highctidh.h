/* highctidh's functions for one size. RT_THEIRS(name) adds that size's prefix. */
typedef RT_THEIRS(public_key) rt_public_key;
typedef RT_THEIRS(private_key) rt_private_key;

const rt_public_key RT_THEIRS(base) = {{{{0}}}};

/* Weak, since every size has one. */
__attribute__((__weak__)) void ctidh_fillrandom_default(void *const out, const size_t size, RT_UNUSED const uintptr_t context) {
  randombytes(out, size);
}

void RT_THEIRS(csidh_private_withrng)(rt_private_key *priv, uintptr_t context, ctidh_fillrandom fill) {
  int8_t *exponents = priv->e;
  for (size_t batch = 0; batch < sizeof rt_batch_sizes; exponents += rt_batch_sizes[batch++])
    rt_sample_batch(exponents, rt_batch_sizes[batch], rt_batch_bounds[batch], fill, context);
}

typedef struct { ctidh_fillrandom *fill; uintptr_t context; } rt_byte_source;

static void rt_fill_little_endian(void *const out, const size_t size, const uintptr_t context) {
  const rt_byte_source *source = (const rt_byte_source *)context;
  source->fill(out, size, source->context);
  rt_reorder(out, out, size, sizeof(int32_t));
}

void RT_THEIRS(csidh_private_withrng_bytes)(rt_private_key *priv, uintptr_t context, ctidh_fillrandom fill) {
  const rt_byte_source source = {fill, context};
  RT_THEIRS(csidh_private_withrng)(priv, (uintptr_t)&source, rt_fill_little_endian);
}

bool RT_THEIRS(csidh_private_valid)(rt_private_key const *priv) {
  const int8_t *exponent = priv->e;
  int over = 0;
  for (size_t batch = 0; batch < sizeof rt_batch_sizes; batch++) {
    int sum = 0;
    for (int i = 0; i < rt_batch_sizes[batch]; i++, exponent++) sum += *exponent - 2 * (*exponent & -rt_below(*exponent, 0));
    over |= rt_below(rt_batch_bounds[batch], sum);
  }
  return !rt_revealed(over);
}

void RT_THEIRS(csidh_private)(rt_private_key *const priv) {
  RT_THEIRS(csidh_private_withrng)(priv, (uintptr_t)priv, ctidh_fillrandom_default);
}

bool RT_THEIRS(csidh)(rt_public_key *out, rt_public_key const *in, rt_private_key const *priv) {
  return rt_peer_act(RT_OURS(action_from), out, in, priv->e);
}

bool RT_THEIRS(validate)(rt_public_key const *in) { return rt_peer_validate(in); }

void RT_THEIRS(action)(rt_public_key *out, rt_public_key const *in, rt_private_key const *priv) {
  rt_peer_act(RT_OURS(action_validated_from), out, in, priv->e);
}

void RT_THEIRS(public_key_from_bytes)(rt_public_key *const pk, const char *const input) {
  rt_reorder(pk, input, sizeof *pk, sizeof(uint64_t));
}

void RT_THEIRS(public_key_to_bytes)(char *const output, const rt_public_key *const pk) {
  rt_reorder(output, pk, sizeof *pk, sizeof(uint64_t));
}
