/* A checker must let the first of these pass, and stop the second if it is to find leaks. */
static volatile int isogc_sink;

int isogc_clean(void *secret) { return *(uint8_t *)secret ^= 1, 0; }

int isogc_leaky(void *secret) {
  if (*(uint8_t *)secret & 1) isogc_sink = 1;
  return 0;
}
