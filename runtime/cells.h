/* What programs do to cells besides kernels. A unit is a way, or in a batch an instance. */
#define BE_EACH_UNIT(u) for (int u = 0; u < BE_UNITS; u++)
#define BE_EACH_INSTANCE(u) for (int u = 0; u < BE_INSTANCES; u++)
#define BE_EACH_LIVE(u) BE_EACH_INSTANCE(u) if (rt_is_live(&w->call, u))
#define BE_REQUIRE(flag, failure) BE_EACH_INSTANCE(u) rt_require(&w->call.status[u], flag, failure)

/* `flag` and `way` are expressions in the unit u. */
#define BE_LANES_WHERE(lanes, flag) \
  rt_word lanes = 0;                \
  RT_UNROLL BE_EACH_UNIT(u) lanes |= rt_mask((rt_word)(flag)) & BE_LANES_OF(u)

#define BE_WHERE(function, a, b, flag) \
  do {                                 \
    BE_LANES_WHERE(lanes_, flag);      \
    function(a, b, lanes_);            \
  } while (0)

#define BE_MOVE(target, source, flag, way)          \
  do {                                              \
    int ways_[BE_UNITS];                            \
    BE_LANES_WHERE(lanes_, flag);                   \
    RT_UNROLL BE_EACH_UNIT(u) ways_[u] = (int)(way); \
    be_move(target, source, lanes_, ways_);         \
  } while (0)

RT_INLINE void be_copy(be_row *r, const be_row *a) { *r = *a; }

#ifndef BE_HAS_BOXES
/* A row as cores share it, on cache lines of its own. */
typedef struct { _Alignas(64) be_row row; } be_box;
RT_INLINE void be_send(be_box *box, const be_row *a) { box->row = *a; }
RT_INLINE void be_receive(be_row *a, const be_box *box) { *a = box->row; }
#endif

/* r = (x, 1) in the working form, with an x for each instance. */
BE_FUNCTION void be_import(be_row *r, const rt_element *x) {
  be_row chunk, scale;
  memset(r, 0, sizeof *r);
  RT_ROLL for (int i = BE_COEFFICIENTS - 1; i >= 0; i--) {
    be_set_chunk(&chunk, x, i);
    be_fetch(&scale, i ? be_chunk_scale : be_import_scale, i ? be_chunk_scale : be_import_scale, 1);
    BE_ABSORB(r, r, &chunk, &scale);
  }
}

BE_FUNCTION void be_export(rt_element *x, const be_row *a, int instance, int slot) {
  RT_ROLL for (int part = 0; part < RT_PARTS; part++) {
    rt_long sum = {{0}}, term;
    RT_ROLL for (int i = 0; i < BE_COEFFICIENTS; i++) {
      rt_int coefficient, weight = rt_constant(be_export_scale[i]);
      be_get_coefficient(&coefficient, a, instance, slot, part, i);
      rt_product(&term, &coefficient, &weight);
      RT_ADD(sum.word, sum.word, term.word, 2 * RT_WORDS);
    }
    rt_reduce(&x->part[part], &sum);
    rt_make_plain(&x->part[part]);
  }
}

BE_FUNCTION void be_load(be_row *r, rt_call *call, rt_buffer buffer, int index) {
  rt_element x[BE_INSTANCES];
  BE_EACH_INSTANCE(u) {
    const rt_word below_p = rt_decode(&x[u], rt_bytes(call, buffer, u) + index * RT_PARTS * RT_FP_BYTES);
    rt_require(&call->status[u], below_p & 1, RT_ERROR_ENCODING);
  }
  be_import(r, x);
}

BE_FUNCTION void be_store(rt_call *call, rt_buffer buffer, int index, const be_row *a, int declassify) {
  BE_EACH_INSTANCE(u) {
    rt_element x;
    if (!rt_is_live(call, u)) continue;
    be_export(&x, a, u, 0);
    if (declassify) RT_DECLASSIFY(&x, sizeof x);
    rt_encode(rt_bytes(call, buffer, u) + index * RT_PARTS * RT_FP_BYTES, &x);
  }
}

/* Whether x = k p. Its lowest word leaves only one k that fits a word, and one row of products tries that. */
RT_INLINE rt_word be_is_multiple(rt_int *x) {
  const rt_word negated_k = x->word[0] * RT_NEGATED_INVERSE, wrapped = rt_mask(negated_k >> 63), sign = rt_sign_mask(x);
  rt_word difference = (rt_add_row(x->word, negated_k, rt_p) + sign) ^ (rt_p[RT_WORDS - 1] & wrapped);
  for (int i = 1; i < RT_WORDS; i++) difference |= x->word[i] ^ (rt_p[i - 1] & wrapped);
  return rt_zero_mask(difference);
}

/* Returns a bit for each instance, as be_solve does. */
BE_FUNCTION unsigned be_test(rt_word (*question)(const rt_element *), const be_row *a, int slot) {
  unsigned answers = 0;
  BE_EACH_INSTANCE(u) {
    rt_element x;
    rt_word answer = ~(rt_word)0;
    if (BE_COEFFICIENTS == 1 && question == rt_element_is_zero) {
      RT_ROLL for (int part = 0; part < RT_PARTS; part++) {
        be_get_coefficient(x.part, a, u, slot, part, 0);
        answer &= be_is_multiple(x.part);
      }
    } else {
      be_export(&x, a, u, slot);
      answer = question(&x);
    }
    answers |= (unsigned)answer & 1u << u;
  }
  return answers;
}

/* r = (solution, 1); returns whether there is a solution. */
BE_FUNCTION unsigned be_solve(be_row *r, rt_word (*solve)(rt_element *), const be_row *a, int slot) {
  rt_element x[BE_INSTANCES];
  unsigned answers = 0;
  BE_EACH_INSTANCE(u) {
    be_export(&x[u], a, u, slot);
    answers |= (unsigned)solve(&x[u]) & 1u << u;
  }
  be_import(r, x);
  return answers;
}

#if RT_DRAWS
BE_FUNCTION void be_draw(be_row *r, rt_stream *stream) {
  rt_element x[BE_INSTANCES];
  BE_EACH_INSTANCE(u) rt_draw_element(stream, &x[u]);
  be_import(r, x);
}
#endif
