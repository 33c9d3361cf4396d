/* SIDH and SIKE around their isogenies: drawing, hashing, comparing and encoding. */

/* Clears the bits of a secret's last byte that no entry reads. */
RT_INLINE void rt_trim_secret(uint8_t *secret, int bits) { secret[(bits - 1) / 8] &= (uint8_t)(0xff >> (-bits & 7)); }

/* From the caller's coins, if there are any. */
RT_INLINE int rt_toss(uint8_t *out, size_t size, const uint8_t *coins, size_t offset) {
  if (!coins) return rt_random_bytes(out, size) ? RT_ERROR_RANDOM : 0;
  memcpy(out, coins + offset, size);
  return 0;
}

RT_FUNCTION int rt_draw_secret(uint8_t *out, int bits) {
  uint8_t secret[sizeof((rt_slot *)0)->secret];
  const size_t size = (size_t)(bits + 7) / 8;
  const int status = rt_toss(secret, size, NULL, 0);
  if (!status) rt_trim_secret(secret, bits), memcpy(out, secret, size);
  rt_wipe(secret, sizeof secret);
  rt_wipe_traces();
  return status;
}

/* SHAKE256 of the message, if there is one, and then the data. */
RT_FUNCTION void rt_hash(uint8_t *out, size_t out_size, const uint8_t *message, const uint8_t *data, size_t size) {
  rt_shake shake = {{0}, 0};
  if (message) rt_shake_absorb(&shake, message, RT_MESSAGE_BYTES);
  rt_shake_absorb(&shake, data, size);
  rt_shake_finish(&shake);
  rt_shake_squeeze(&shake, out, out_size);
}

/* out = in XOR the hash of the j-invariant. */
RT_FUNCTION void rt_apply_pad(uint8_t *out, const uint8_t *in, const rt_slot *slot) {
  rt_hash(out, RT_MESSAGE_BYTES, NULL, slot->shared, RT_FP2_BYTES);
  for (int i = 0; i < RT_MESSAGE_BYTES; i++) out[i] ^= in[i];
}

/* Any bytes are a key: a part is reduced modulo p, by at most 255 subtractions. Keys are public. */
RT_FUNCTION void rt_take_peer_key(rt_slot *slot, const uint8_t *key) {
  memcpy(slot->peer_key, key, RT_PUBLIC_KEY_BYTES);
  for (uint8_t *part = slot->peer_key; part < slot->peer_key + RT_PUBLIC_KEY_BYTES;) {
    uint8_t less[RT_FP_BYTES];
    unsigned borrow = 0;
    for (int i = 0; i < RT_FP_BYTES; i++) {
      const unsigned difference = part[i] - (unsigned)(rt_p[i / 8] >> 8 * (i % 8) & 0xff) - borrow;
      less[i] = (uint8_t)difference, borrow = difference >> 8 & 1;
    }
    if (borrow) part += RT_FP_BYTES;
    else memcpy(part, less, RT_FP_BYTES);
  }
}

RT_INLINE void rt_publish(uint8_t *out, const uint8_t *data, size_t size) {
  memcpy(out, data, size);
  RT_DECLASSIFY(out, size);
}

/* ---- SIDH: public_x(pk, sk) and shared_x(j, peer_pk, sk) ---- */

static void rt_store_public_key(rt_slot *slot, const rt_arguments *arguments) {
  rt_publish(RT_AT(out[0]), slot->public_key, RT_PUBLIC_KEY_BYTES);
}

static void rt_store_shared(rt_slot *slot, const rt_arguments *arguments) {
  rt_publish(RT_AT(out[0]), slot->shared, RT_FP2_BYTES);
}

#define RT_SIDH_OPERATIONS(x, secret_bytes)                                                               \
  static int rt_load_public_##x(rt_slot *slot, const rt_arguments *arguments) {                           \
    memcpy(slot->secret, RT_AT(in[0]), secret_bytes);                                                     \
    return 0;                                                                                             \
  }                                                                                                       \
  static int rt_load_shared_##x(rt_slot *slot, const rt_arguments *arguments) {                           \
    rt_take_peer_key(slot, RT_AT(in[0]));                                                                 \
    memcpy(slot->secret, RT_AT(in[1]), secret_bytes);                                                     \
    return 0;                                                                                             \
  }                                                                                                       \
  static const rt_operation rt_public_##x = {rt_load_public_##x, {RT_ENTRY_public_##x}, NULL, rt_store_public_key}; \
  static const rt_operation rt_shared_##x = {rt_load_shared_##x, {RT_ENTRY_shared_##x}, NULL, rt_store_shared};

RT_SIDH_OPERATIONS(a, RT_SECRET_A_BYTES)
RT_SIDH_OPERATIONS(b, RT_SECRET_B_BYTES)

/* ---- keypair(pk, sk, coins). sk holds the message that stands in for a refused one, Bob's secret, and pk. ---- */

static int rt_load_keypair(rt_slot *slot, const rt_arguments *arguments) {
  const uint8_t *coins = arguments->in[0].data;
  int status = rt_toss(slot->message, RT_MESSAGE_BYTES, coins, 0);
  if (!status) status = rt_toss(slot->secret, RT_SECRET_B_BYTES, coins, RT_MESSAGE_BYTES);
  rt_trim_secret(slot->secret, RT_SECRET_B_BITS);
  return status;
}

static void rt_store_keypair(rt_slot *slot, const rt_arguments *arguments) {
  uint8_t *sk = RT_AT(out[1]);
  rt_store_public_key(slot, arguments);
  memcpy(sk, slot->message, RT_MESSAGE_BYTES);
  memcpy(sk + RT_MESSAGE_BYTES, slot->secret, RT_SECRET_B_BYTES);
  rt_publish(sk + RT_MESSAGE_BYTES + RT_SECRET_B_BYTES, slot->public_key, RT_PUBLIC_KEY_BYTES);
}

static const rt_operation rt_keypair = {rt_load_keypair, {RT_ENTRY_public_b}, NULL, rt_store_keypair};

/* ---- encaps(ct, ss, pk, coins). ct holds Alice's public key and the padded message. ---- */

RT_INLINE void rt_derive_secret(rt_slot *slot, const uint8_t *pk) {
  rt_hash(slot->secret, RT_SECRET_A_BYTES, slot->message, pk, RT_PUBLIC_KEY_BYTES);
}

RT_INLINE void rt_store_session_key(uint8_t *ss, const rt_slot *slot, const uint8_t *ct) {
  rt_hash(ss, RT_MESSAGE_BYTES, slot->message, ct, RT_PUBLIC_KEY_BYTES + RT_MESSAGE_BYTES);
  RT_DECLASSIFY(ss, RT_MESSAGE_BYTES);
}

static int rt_load_encaps(rt_slot *slot, const rt_arguments *arguments) {
  const int status = rt_toss(slot->message, RT_MESSAGE_BYTES, arguments->in[1].data, 0);
  rt_derive_secret(slot, RT_AT(in[0]));
  rt_take_peer_key(slot, RT_AT(in[0]));
  return status;
}

static void rt_store_encaps(rt_slot *slot, const rt_arguments *arguments) {
  uint8_t *ct = RT_AT(out[0]), padded[RT_MESSAGE_BYTES];
  rt_apply_pad(padded, slot->message, slot);
  rt_store_public_key(slot, arguments);
  rt_publish(ct + RT_PUBLIC_KEY_BYTES, padded, RT_MESSAGE_BYTES);
  rt_store_session_key(RT_AT(out[1]), slot, ct);
}

static const rt_operation rt_encaps = {rt_load_encaps, {RT_ENTRY_both_a}, NULL, rt_store_encaps};

/* ---- decaps(ss, ct, sk) ---- */

static int rt_load_decaps(rt_slot *slot, const rt_arguments *arguments) {
  rt_take_peer_key(slot, RT_AT(in[0]));
  memcpy(slot->secret, RT_AT(in[1]) + RT_MESSAGE_BYTES, RT_SECRET_B_BYTES);
  return 0;
}

static void rt_decrypt(rt_slot *slot, const rt_arguments *arguments) {
  rt_apply_pad(slot->message, RT_AT(in[0]) + RT_PUBLIC_KEY_BYTES, slot);
  rt_derive_secret(slot, RT_AT(in[1]) + RT_MESSAGE_BYTES + RT_SECRET_B_BYTES);
}

/* Whether the message gives this ciphertext again stays secret. */
static void rt_store_decaps(rt_slot *slot, const rt_arguments *arguments) {
  const uint8_t *ct = RT_AT(in[0]), *stand_in = RT_AT(in[1]);
  rt_word difference = (rt_word)slot->refused;
  for (int i = 0; i < RT_PUBLIC_KEY_BYTES; i++) difference |= (rt_word)(ct[i] ^ slot->public_key[i]);
  const uint8_t rejects = (uint8_t)rt_hidden(~rt_zero_mask(difference));
  for (int i = 0; i < RT_MESSAGE_BYTES; i++) slot->message[i] ^= (slot->message[i] ^ stand_in[i]) & rejects;
  rt_store_session_key(RT_AT(out[0]), slot, ct);
}

static const rt_operation rt_decaps = {
    rt_load_decaps, {RT_ENTRY_checked_shared_b, RT_ENTRY_public_a}, rt_decrypt, rt_store_decaps};
