/* Follows the runtime's plain arithmetic, and exports it on encoded elements. */
#define EXPORT(name, answer)                \
  int name(uint8_t *bytes) {                \
    rt_element x;                           \
    rt_decode(&x, bytes);                   \
    const int found = (int)((answer) & 1);  \
    rt_encode(bytes, &x);                   \
    return found;                           \
  }

EXPORT(inverse, rt_inverse(&x))
EXPORT(root, rt_root(&x))
EXPORT(is_square, rt_element_is_square(&x))

int digits(void) { return RT_DIGITS; }

void product(rt_word *t, const rt_word *a, const rt_word *b) { rt_unsigned_product(t, a, b); }

void square(rt_word *t, const rt_word *a) { rt_unsigned_square(t, a, a); }

int reduce(rt_word *r, rt_word *t) { return rt_unsigned_reduce(r, t); }
