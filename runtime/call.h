/* What a program knows of its call: the caller's buffers, and a status for each instance.
 * A status stays secret until the program reveals it, so that bad input takes as long as good. */
#define RT_MOST_INSTANCES 8

/* Instance i has its bytes at data + i * stride. Inputs are never written. */
typedef struct { uint8_t *data; size_t stride; } rt_buffer;
#define RT_BUFFER(data, stride) {(uint8_t *)(uintptr_t)(data), stride}
typedef struct { rt_buffer RT_BUFFER_NAMES; } rt_buffers;

typedef struct {
  const rt_buffers *buffers;
  size_t first; /* the instance in lane 0 */
  int count;
  rt_word status[RT_MOST_INSTANCES];
#if RT_DRAWS
  rt_stream stream;
#endif
} rt_call;

/* The work space of a core starts with its call. */
RT_INLINE void *rt_aligned(void *work) { return (char *)work + (-(uintptr_t)work & 63); }

typedef void rt_task(void *work, int task, const int *arguments);

/* Lanes past the count read the first instance. */
RT_INLINE uint8_t *rt_bytes(const rt_call *call, rt_buffer buffer, int lane) {
  return buffer.data + (call->first + (size_t)(lane < call->count ? lane : 0)) * buffer.stride;
}
#define RT_BYTES(buffer, lane) rt_bytes(&w->call, w->call.buffers->buffer, lane)

/* An optimiser might branch on what it knows to be a flag, or count a loop by its counter plus a secret. */
RT_INLINE int64_t rt_opaque(int64_t x) { return (int64_t)rt_hidden((rt_word)x); }

RT_INLINE int64_t rt_less(int64_t a, int64_t b) { return rt_opaque((int64_t)((rt_word)(rt_opaque(a) - rt_opaque(b)) >> 63)); }
RT_INLINE int64_t rt_equal(int64_t a, int64_t b) { return rt_opaque((int64_t)(rt_zero_mask((rt_word)(a ^ b)) & 1)); }
RT_INLINE int64_t rt_times(int64_t a, int64_t b) { return rt_opaque(a) * rt_opaque(b); }

RT_INLINE int64_t rt_declassified(int64_t x) {
  RT_DECLASSIFY(&x, sizeof x);
  return x;
}

/* Records the failure unless the flag is set or an earlier one stands. */
RT_INLINE void rt_require(rt_word *status, int64_t flag, int failure) {
  *status |= (rt_word)-failure & ~rt_mask((rt_word)flag) & rt_zero_mask(*status);
}

RT_INLINE int rt_reveal(rt_call *call, int lane) {
  RT_DECLASSIFY(&call->status[lane], sizeof *call->status);
  return -(int)call->status[lane];
}

RT_INLINE int rt_is_live(rt_call *call, int lane) { return lane < call->count && !rt_reveal(call, lane); }

RT_FUNCTION int rt_all_failed(rt_call *call) {
  int live = 0;
  for (int lane = 0; lane < call->count; lane++) live |= rt_is_live(call, lane);
  return !live;
}

/* `value` is an expression in the instance u. Only the total becomes public. */
#define RT_DECLASSIFY_COUNT(target, instances, value)                                         \
  do {                                                                                        \
    int64_t count_ = 0;                                                                       \
    for (int u = 0; u < (instances) && u < w->call.count; u++)                                \
      count_ += 1 - rt_equal(rt_opaque(value) & (int64_t)rt_zero_mask(w->call.status[u]), 0); \
    target = (int)rt_declassified(count_);                                                    \
  } while (0)
