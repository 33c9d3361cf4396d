/* What programs do to cells besides kernels: all by way of plain elements. Flags are masks. */

#ifndef BE_HAS_BOXES
/* A row as cores share it, on cache lines of its own. */
typedef struct { _Alignas(64) be_row row; } be_box;
RT_INLINE void be_send(be_box *box, const be_row *a) { box->row = *a; }
RT_INLINE void be_receive(be_row *a, const be_box *box) { *a = box->row; }
#endif

/* r = (x, 1) in the working form. */
BE_FUNCTION void be_import(be_row *r, const rt_fp2 *x) {
  be_row chunk, scale;
  memset(r, 0, sizeof *r);
  RT_ROLL for (int i = BE_COEFFICIENTS - 1; i >= 0; i--) {
    be_set_chunk(&chunk, x, i);
    be_set_real(&scale, i ? be_chunk_scale : be_import_scale);
    be_absorb(r, r, &chunk, &scale);
  }
}

BE_FUNCTION void be_export(rt_fp2 *x, const be_row *a, int slot) {
  RT_ROLL for (int part = 0; part < 2; part++) {
    rt_long sum = {{0}}, term;
    RT_ROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      rt_int coefficient, weight = rt_constant(be_export_scale[i]);
      be_get_coefficient(&coefficient, a, slot, part, i);
      rt_product(&term, &coefficient, &weight);
      RT_ADD(sum.word, sum.word, term.word, 2 * RT_WORDS);
    }
    rt_reduce(&x->part[part], &sum);
    rt_make_plain(&x->part[part]);
  }
}

/* Returns whether the element is below p. */
BE_FUNCTION rt_word be_load(be_row *r, const uint8_t *elements, int index) {
  rt_fp2 x;
  const rt_word valid = rt_decode(&x, elements + index * 2 * RT_FP_BYTES);
  be_import(r, &x);
  return valid;
}

BE_FUNCTION void be_store(uint8_t *elements, int index, const be_row *a) {
  rt_fp2 x;
  be_export(&x, a, 0);
  RT_DECLASSIFY(&x, sizeof x);
  rt_encode(elements + index * 2 * RT_FP_BYTES, &x);
}

BE_FUNCTION rt_word be_is_zero(const be_row *a, int slot) {
  rt_fp2 x;
  be_export(&x, a, slot);
  return rt_fp2_is_zero(&x);
}

/* r = (solution, 1); returns whether there is a solution. */
BE_FUNCTION rt_word be_solve(be_row *r, rt_word (*solve)(rt_fp2 *), const be_row *a, int slot) {
  rt_fp2 x;
  be_export(&x, a, slot);
  const rt_word exists = solve(&x);
  be_import(r, &x);
  return exists;
}
