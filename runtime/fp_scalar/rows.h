/* Rows of 64-bit words. A row's two slots are separate elements. */
#define BE_FUNCTION RT_FUNCTION
#define BE_EACH_PART(k) RT_UNROLL for (int k = 0; k < RT_PARTS; k++)
typedef struct { rt_element slot[2]; } be_row;
static const rt_element be_zero;

/* Products that are not yet reduced. Multiples of p keep the high half of each part below p. */
typedef struct { rt_word part[RT_PARTS][2 * RT_DIGITS]; } be_slot_sum;
typedef struct { be_slot_sum slot[2]; } be_sum;

RT_INLINE void be_start_sum(be_sum *sum) { memset(sum, 0, sizeof *sum); }

/* The integers (x, 1), not yet in the working form. One chunk holds all of x. */
BE_FUNCTION void be_set_chunk(be_row *r, const rt_element *x, RT_UNUSED int chunk) {
  r->slot[0] = *x;
  r->slot[1] = be_zero;
  r->slot[1].part[0].word[0] = 1;
}

/* Two constants, each the words of its first `parts` parts. */
BE_FUNCTION void be_fetch(be_row *r, const rt_word *first, const rt_word *second, int parts) {
  for (int part = 0; part < RT_PARTS; part++) {
    r->slot[0].part[part] = part < parts ? rt_constant(first + part * RT_WORDS) : rt_zero;
    r->slot[1].part[part] = part < parts ? rt_constant(second + part * RT_WORDS) : rt_zero;
  }
}

BE_FUNCTION void be_get_coefficient(rt_int *x, const be_row *a, RT_UNUSED int instance, int slot, int part,
                                    RT_UNUSED int coefficient) {
  *x = a->slot[slot].part[part];
}

#define BE_LANES_OF(u) (~(rt_word)0)

RT_INLINE void be_select(be_row *r, const be_row *a, rt_word mask) { rt_select(r, a, sizeof *r, mask); }

BE_FUNCTION void be_swap(be_row *a, be_row *b, rt_word mask) {
  const be_row kept = *a;
  be_select(a, b, mask), be_select(b, &kept, mask);
}
