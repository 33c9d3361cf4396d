/* For a peer's archive that leaves randombytes to its caller. It is linked after that, so the peer's own wins. */
#include "isogc_runner.h"

__attribute__((__weak__)) int randombytes(void *out, size_t size) { return isogc_random(out, size); }
