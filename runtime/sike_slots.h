/* Takes any number of SIKE instances through their steps, a group at a time. */

/* One instance. The entries read and write its last four members. */
typedef struct {
  size_t index; /* among the caller's instances */
  int refused;  /* by any entry so far */
  uint8_t message[RT_MESSAGE_BYTES];
  uint8_t secret[RT_SECRET_A_BYTES > RT_SECRET_B_BYTES ? RT_SECRET_A_BYTES : RT_SECRET_B_BYTES];
  uint8_t peer_key[RT_PUBLIC_KEY_BYTES], public_key[RT_PUBLIC_KEY_BYTES], shared[RT_FP2_BYTES];
} rt_slot;
_Static_assert(sizeof(rt_slot) <= RT_SLOT_BYTES, "the work space has room for the slots");

/* The caller's buffers, in the order of its parameters. A stride is also an instance's size. */
typedef struct { rt_buffer out[2], in[2]; } rt_arguments;

/* `load` may fail. `store` runs in the order of the instances, and reads its inputs before it writes.
 * If there is a `turn`, it comes after the first entry, and the second entry follows. */
typedef struct {
  int (*load)(rt_slot *slot, const rt_arguments *arguments);
  int entries[2];
  void (*turn)(rt_slot *slot, const rt_arguments *arguments);
  void (*store)(rt_slot *slot, const rt_arguments *arguments);
} rt_operation;

#define RT_AT(buffer) (arguments->buffer.data + slot->index * arguments->buffer.stride)

/* An input that shares its buffer with a longer output moves apart, so that no instance overwrites a later one. */
RT_FUNCTION void rt_make_room(rt_arguments *arguments, size_t n) {
  for (rt_buffer *in = arguments->in; in < arguments->in + 2; in++) {
    for (const rt_buffer *out = arguments->out; out < arguments->out + 2; out++) {
      if (!in->data || in->data != out->data || in->stride >= out->stride) continue;
      for (size_t i = n; i-- > 1;) memmove(in->data + i * out->stride, in->data + i * in->stride, in->stride);
      in->stride = out->stride;
    }
  }
}

RT_FUNCTION void rt_run_slots(int entry, void *work, rt_slot *slots, size_t count, int batched) {
  const rt_buffers buffers = {.secret = RT_BUFFER(slots->secret, sizeof *slots),
                              .peer_key = RT_BUFFER(slots->peer_key, sizeof *slots),
                              .public_key = RT_BUFFER(slots->public_key, sizeof *slots),
                              .shared = RT_BUFFER(slots->shared, sizeof *slots)};
  int status[RT_GROUP] = {0};
  if (batched) (void)rt_run_batch(entry, work, &buffers, status, count);
  else status[0] = rt_run(entry, work, &buffers);
  for (size_t i = 0; i < count; i++) slots[i].refused |= status[i] != 0;
}

/* The slots come first in the work space: RT_GROUP of them if `batched`, or else one. */
#define RT_SLOTS_BYTES(count) (64 + (count) * RT_SLOT_BYTES)

RT_FUNCTION int rt_operate(const rt_operation *operation, void *work, rt_arguments *arguments, int *status, size_t n,
                           int batched) {
  const size_t room = batched ? RT_GROUP : 1;
  rt_slot *const slots = rt_aligned(work);
  int first_error = 0;
  work = (char *)work + RT_SLOTS_BYTES(room);
  rt_make_room(arguments, n);
  for (size_t next = 0; next < n;) {
    size_t count = 0;
    for (; next < n && count < room; next++) {
      slots[count] = (rt_slot){.index = next};
      status[next] = operation->load(slots + count, arguments);
      if (!status[next]) count++;
      else if (!first_error) first_error = status[next];
    }
    if (!count) break;
    rt_run_slots(operation->entries[0], work, slots, count, batched);
    if (operation->turn) {
      for (size_t i = 0; i < count; i++) operation->turn(slots + i, arguments);
      rt_run_slots(operation->entries[1], work, slots, count, batched);
    }
    for (size_t i = 0; i < count; i++) operation->store(slots + i, arguments);
  }
  rt_wipe(slots, (n < room ? n : room) * sizeof *slots);
  rt_wipe_traces();
  return first_error;
}
