/* SHAKE256, as FIPS 202 defines it. Start from {0}, absorb, finish, and then squeeze. */
#define RT_SHAKE_RATE 136
typedef struct { uint64_t lane[25]; size_t at; } rt_shake;

RT_INLINE uint64_t rt_rotate(uint64_t x, int count) { return x << count | x >> (-count & 63); }

RT_FUNCTION void rt_keccak(uint64_t state[25]) {
  static const int turns[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};
  uint64_t a[25];
  unsigned feedback = 1; /* the shift register that gives the round constants */
  memcpy(a, state, sizeof a);
  RT_ROLL for (int round = 0; round < 24; round++) {
    uint64_t parity[5], moved[25];
    RT_UNROLL for (int x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
    RT_UNROLL for (int i = 0; i < 25; i++) {
      const int x = i % 5, y = i / 5;
      const uint64_t mixed = a[i] ^ parity[(x + 4) % 5] ^ rt_rotate(parity[(x + 1) % 5], 1);
      moved[y + (2 * x + 3 * y) % 5 * 5] = rt_rotate(mixed, turns[i]);
    }
    RT_UNROLL for (int i = 0; i < 25; i++)
      a[i] = moved[i] ^ (~moved[i / 5 * 5 + (i + 1) % 5] & moved[i / 5 * 5 + (i + 2) % 5]);
    RT_UNROLL for (int j = 0; j < 7; j++) {
      a[0] ^= (uint64_t)(feedback & 1) << ((1 << j) - 1);
      feedback = (feedback << 1) ^ (feedback >> 7) * 0x171;
    }
  }
  memcpy(state, a, sizeof a);
}

RT_FUNCTION void rt_shake_absorb(rt_shake *s, const uint8_t *data, size_t size) {
  for (size_t i = 0; i < size; i++) {
    s->lane[s->at / 8] ^= (uint64_t)data[i] << 8 * (s->at % 8);
    if (++s->at == RT_SHAKE_RATE) rt_keccak(s->lane), s->at = 0;
  }
}

RT_FUNCTION void rt_shake_finish(rt_shake *s) {
  s->lane[s->at / 8] ^= (uint64_t)0x1f << 8 * (s->at % 8);
  s->lane[RT_SHAKE_RATE / 8 - 1] ^= (uint64_t)0x80 << 56;
  s->at = RT_SHAKE_RATE;
}

RT_FUNCTION void rt_shake_squeeze(rt_shake *s, uint8_t *out, size_t size) {
  for (size_t i = 0; i < size; i++, s->at++) {
    if (s->at == RT_SHAKE_RATE) rt_keccak(s->lane), s->at = 0;
    out[i] = (uint8_t)(s->lane[s->at / 8] >> 8 * (s->at % 8));
  }
}
