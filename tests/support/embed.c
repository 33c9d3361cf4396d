/* A program around several libraries, in C that is also C++. calls.h, which embedding.py writes, lists their
 * calls with the right answers. The argument picks a job; each prints a line for each backend of each library. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { MOST_BUFFERS = 6, MOST_INSTANCES = 16, THREADS = 8, STACK_BYTES = 4 << 20, PAINT = 0xa5 };

typedef struct { size_t size; const char *before, *after; /* NULL if random */ } buffer;
typedef struct {
  const char *name;
  int (*run)(uint8_t **buffers, int *status, void *work); /* through the _with twin if there is work space */
  int has_twin;
  buffer buffers[2][MOST_BUFFERS]; /* two cases, with different secrets */
} call;
typedef struct {
  const char *name;
  const char *(*backend)(void);
  int (*use_backend)(const char *), (*selftest)(void);
  size_t work_bytes;
  const call *calls;
} library;

#include "calls.h"

static void require(int condition, const char *what) {
  if (!condition) fprintf(stderr, "failed: %s\n", what), exit(1);
}

/* Buffers start at odd addresses. */
typedef struct { const call *what; uint8_t *buffers[MOST_BUFFERS], *work; int status[MOST_INSTANCES], result; } frame;

static uint8_t *odd_memory(size_t size) { return (uint8_t *)malloc(size + 1) + 1; }

static void open_frame(frame *f, const library *lib, const call *c, int with) {
  f->what = c, f->work = with ? odd_memory(lib->work_bytes) : NULL;
  for (int i = 0; i < MOST_BUFFERS; i++) f->buffers[i] = odd_memory(c->buffers[0][i].size);
}

static void fill_frame(frame *f, int which) {
  for (int i = 0; i < MOST_BUFFERS; i++) {
    const buffer *b = &f->what->buffers[which][i];
    if (b->size) memcpy(f->buffers[i], b->before, b->size);
  }
}

static void check_frame(const frame *f, int which) {
  require(!f->result, f->what->name);
  for (int i = 0; i < MOST_BUFFERS; i++) {
    const buffer *b = &f->what->buffers[which][i];
    require(!b->after || !memcmp(f->buffers[i], b->after, b->size), f->what->name);
  }
}

static void close_frame(frame *f) {
  if (f->work) free(f->work - 1);
  for (int i = 0; i < MOST_BUFFERS; i++) free(f->buffers[i] - 1);
}

static void *run_calls(void *argument) {
  const library *lib = (const library *)argument;
  for (const call *c = lib->calls; c->name; c++) {
    for (int which = 0; which < 2; which++) {
      frame f;
      open_frame(&f, lib, c, which && c->has_twin), fill_frame(&f, which);
      f.result = c->run(f.buffers, f.status, f.work);
      check_frame(&f, which), close_frame(&f);
    }
  }
  return NULL;
}

static void run_threads(const library *lib) {
  pthread_attr_t attributes;
  pthread_t threads[THREADS];
  require(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, STACK_BYTES), "attributes");
  for (int i = 0; i < THREADS; i++) require(!pthread_create(threads + i, &attributes, run_calls, (void *)lib), "create");
  for (int i = 0; i < THREADS; i++) require(!pthread_join(threads[i], NULL), "join");
}

static uint8_t *stack, *snapshot;
static size_t depth;

/* Copies what the call left below this frame before anything else can overwrite it. */
static void *run_painted(void *argument) {
  frame *f = (frame *)argument;
  uint8_t *const top = (uint8_t *)__builtin_frame_address(0);
  volatile uint8_t *byte = stack;
  f->result = f->what->run(f->buffers, f->status, f->work);
  while (*byte == PAINT) byte++;
  depth = (size_t)(top - byte);
  for (uint8_t *to = snapshot; byte < top - 64;) *to++ = *byte++;
  return NULL;
}

/* Prints the stack used, and the bytes left on it or in the work space that differ between two secrets. */
static void measure(const library *lib, const call *c, int with) {
  uint8_t *left[2];
  size_t differing = 0;
  frame f;
  open_frame(&f, lib, c, with);
  for (int which = 0; which < 2; which++) {
    pthread_attr_t attributes;
    pthread_t thread;
    snapshot = left[which] = (uint8_t *)calloc(STACK_BYTES + lib->work_bytes, 1);
    memset(stack, PAINT, STACK_BYTES), fill_frame(&f, which);
    if (with) memset(f.work, PAINT, lib->work_bytes);
    require(!pthread_attr_init(&attributes) && !pthread_attr_setstack(&attributes, stack, STACK_BYTES), "attributes");
    require(!pthread_create(&thread, &attributes, run_painted, &f) && !pthread_join(thread, NULL), "thread");
    check_frame(&f, which);
    if (with) memcpy(snapshot + STACK_BYTES, f.work, lib->work_bytes);
  }
  for (size_t i = 0; i < depth; i++) differing += left[0][i] != left[1][i];
  for (size_t i = STACK_BYTES; i < STACK_BYTES + lib->work_bytes; i++) differing += left[0][i] != left[1][i];
  printf(" %s,%d,%zu,%zu", c->name, with, depth, differing);
  free(left[0]), free(left[1]), close_frame(&f);
}

#ifdef _OPENMP
enum { HELPER_BYTES = 1 << 20, IDLE_BYTES = 1024 }; /* OpenMP's own frames are in the top ones */

/* Paints the stack of OpenMP's second thread, and returns its lowest byte. */
static volatile uint8_t *painted_helper(void) {
  volatile uint8_t *lowest = NULL;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    lowest = (uint8_t *)__builtin_frame_address(0) - IDLE_BYTES - HELPER_BYTES;
    for (size_t i = HELPER_BYTES; i--;) lowest[i] = PAINT;
  }
  require(lowest != NULL, "a second thread");
  return lowest;
}

/* Prints the bytes of that stack which a call writes, and those which it leaves different for two secrets. */
static void measure_helper(const library *lib, const call *c) {
  static uint8_t first[HELPER_BYTES];
  size_t written = 0, differing = 0;
  frame f;
  open_frame(&f, lib, c, 0);
  for (int which = 0; which < 2; which++) {
    volatile uint8_t *const left = painted_helper();
    fill_frame(&f, which), f.result = c->run(f.buffers, f.status, NULL), check_frame(&f, which);
    for (size_t i = 0; i < HELPER_BYTES; i++) {
      if (!which) first[i] = left[i], written += left[i] != PAINT;
      else differing += left[i] != first[i] && left[i] != PAINT && first[i] != PAINT;
    }
  }
  printf(" %s,%zu,%zu", c->name, written, differing);
  close_frame(&f);
}
#endif

int main(int argc, char **argv) {
  static const char *const backends[] = {"ifma", "avx2", "scalar"};
  require(argc == 2, "a job: calls, threads, stack or helper");
  require(!posix_memalign((void **)&stack, 1 << 16, STACK_BYTES), "memory");
  for (const library *lib = libraries; lib->name; lib++) {
    const char *first = lib->backend();
    require(!lib->selftest(), "selftest");
    for (int i = 0; i < 3; i++) {
      if (lib->use_backend(backends[i])) continue;
      printf("%s %s %s", lib->name, first, lib->backend());
      if (!strcmp(argv[1], "threads")) run_threads(lib);
      else run_calls((void *)lib);
      for (const call *c = lib->calls; c->name && !strcmp(argv[1], "stack"); c++)
        for (int with = 0; with <= c->has_twin; with++) measure(lib, c, with);
#ifdef _OPENMP
      for (const call *c = lib->calls; c->name && !strcmp(argv[1], "helper"); c++) measure_helper(lib, c);
#endif
      putchar('\n');
    }
  }
  return 0;
}
