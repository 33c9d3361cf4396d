/* Calls and times a library's functions on request; tools/runner.py is the other side.
 * Requests come on standard input. `runner FILE [CALLS]` takes them from a file, and fails if a call does. */
#define _DEFAULT_SOURCE
#include "isogc_runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#if defined(ISOGC_MSAN)
#include <sanitizer/msan_interface.h>
#define MARK_SECRET __msan_poison
#define MARK_PUBLIC __msan_unpoison
#elif defined(ISOGC_VALGRIND)
#include <valgrind/memcheck.h>
#define MARK_SECRET (void)VALGRIND_MAKE_MEM_UNDEFINED
#define MARK_PUBLIC (void)VALGRIND_MAKE_MEM_DEFINED
#else
#define MARK_SECRET(data, size) ((void)(data), (void)(size))
#define MARK_PUBLIC MARK_SECRET
#endif

#define TIMES_4(statement) statement statement statement statement

enum { MOST_BUFFERS = 6, EXIT_PROTOCOL = 3 };
enum { ASK, CALL, TIME_CALL, TIME_PART, RECORD, REPLAY };

/* The random bytes follow it, then the transcript, and then the buffers. */
typedef struct {
  char backend[8];
  uint64_t kind, index, threads, instances, warm_calls, calls, seed, random_bytes, transcript_bytes, secret_buffers;
  uint64_t sizes[MOST_BUFFERS];
} request;

/* A status for each instance follows it, then the buffers, and then the transcript. */
typedef struct {
  int64_t status, cores;
  uint64_t transcript_bytes, counts[3];
  double nanoseconds, cycle;
} reply;

static struct { const uint8_t *given; size_t left; uint64_t state; int timed; } source;

static uint64_t split_mix(void) {
  uint64_t z = source.state += UINT64_C(0x9e3779b97f4a7c15);
  z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
  return z ^ z >> 31;
}

/* The request's bytes, and after those a seeded stream. A timed call pays for the system's bytes all the same. */
int isogc_random(uint8_t *out, size_t size) {
  uint64_t word = 0;
  for (size_t at = 0; source.timed && at < size; at += 256)
    if (getentropy(out + at, size - at < 256 ? size - at : 256)) return -1;
  for (size_t i = 0; i < size; i++, word >>= 8) {
    if (i % 8 == 0) word = split_mix();
    out[i] = source.left ? source.left--, *source.given++ : (uint8_t)word;
  }
  MARK_SECRET(out, size);
  return 0;
}

/* All that a call on one core declassifies, in order. */
static struct { uint8_t *bytes; size_t used, room; uint64_t kind; } transcript;

void isogc_declassify(void *data, size_t size) {
  MARK_PUBLIC(data, size);
  if (transcript.kind != RECORD && transcript.kind != REPLAY) return;
  if (transcript.used + size > transcript.room) {
    transcript.room = 2 * (transcript.used + size);
    if (transcript.kind == REPLAY || !(transcript.bytes = realloc(transcript.bytes, transcript.room))) exit(EXIT_PROTOCOL);
  }
  if (transcript.kind == RECORD) memcpy(transcript.bytes + transcript.used, data, size);
  else memcpy(data, transcript.bytes + transcript.used, size);
  transcript.used += size;
}

void isogc_hide(const void *data, size_t size) {
  if (transcript.kind == REPLAY) MARK_SECRET(data, size);
}

/* Only a sum has more than one path: its first term may differ, and a long one is carried now and then. */
int isogc_skips(uint64_t *calls) { return transcript.kind == REPLAY && ++*calls > 2; }

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t isogc_now(void) { return read_clock(CLOCK_MONOTONIC); }

/* One core cycle: an addition that waits for the one before. The addend is hidden in a register,
 * because some cores add small constants while renaming, in no time. */
static double time_cycle(void) {
  enum { TURNS = 2048, ADDITIONS = 64 };
  uintptr_t sum = 0, addend = 1;
  __asm__ volatile("" : "+r"(addend));
  const int64_t start = isogc_now();
  for (int turn = 0; turn < TURNS; turn++) {
    TIMES_4(TIMES_4(TIMES_4(sum += addend; __asm__ volatile("" : "+r"(sum));)))
  }
  return (double)(isogc_now() - start) / (TURNS * ADDITIONS);
}

/* Of exactly this size, so that a sanitizer sees a step beyond it. */
static void *allocate(size_t size) {
  void *data = calloc(1, size ? size : 1);
  if (!data) exit(EXIT_PROTOCOL);
  return data;
}

static uint8_t *receive(FILE *in, size_t size) {
  uint8_t *data = allocate(size);
  if (fread(data, 1, size, in) != size) exit(EXIT_PROTOCOL);
  return data;
}

static void make_calls(const request *asked, reply *answer, const uint8_t *randomness, uint8_t *const *given,
                       uint8_t *const *buffers, int *status) {
  /* A lone thread's clock stands still while another process has its CPU. */
  const clockid_t clock = asked->threads > 1 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
  int64_t start = 0;
  answer->cores = (int64_t)asked->threads, source.timed = asked->kind == TIME_CALL;
  for (int64_t call = -(int64_t)asked->warm_calls; call < (int64_t)asked->calls; call++) {
    if (call == 0) isogc_take_counts(answer->counts), start = read_clock(clock);
    source.given = randomness, source.left = asked->random_bytes, source.state = asked->seed + ((uint64_t)call << 32);
    for (int k = 0; k < MOST_BUFFERS; k++) {
      memcpy(buffers[k], given[k], asked->sizes[k]);
      if (asked->secret_buffers >> k & 1) MARK_SECRET(buffers[k], asked->sizes[k]);
    }
    const int result = isogc_functions[asked->index](buffers, status, asked->instances);
    if (result) answer->status = result;
    if (isogc_cores_used() < answer->cores) answer->cores = isogc_cores_used();
  }
  answer->nanoseconds = (double)(read_clock(clock) - start) / (double)asked->calls;
  isogc_take_counts(answer->counts);
}

/* An idle OpenMP thread spins for milliseconds, on a CPU that another runner's team needs. */
#ifdef _OPENMP
static void start_threads(void) {
#pragma omp parallel
  __asm__ volatile("");
}

static void stop_threads(void) { omp_pause_resource_all(omp_pause_hard); }
#else
static void start_threads(void) {}
static void stop_threads(void) {}
#endif

static int serve(const request *asked, FILE *in, FILE *out) {
  reply answer = {0};
  uint8_t *randomness = receive(in, asked->random_bytes), *given[MOST_BUFFERS], *buffers[MOST_BUFFERS];
  int *status = allocate(asked->instances * sizeof *status);
  transcript.bytes = receive(in, asked->transcript_bytes), transcript.room = asked->transcript_bytes;
  transcript.used = 0, transcript.kind = asked->kind;
  for (int k = 0; k < MOST_BUFFERS; k++) given[k] = receive(in, asked->sizes[k]), buffers[k] = allocate(asked->sizes[k]);
#ifdef _OPENMP
  omp_set_num_threads((int)asked->threads);
  answer.cores = omp_get_num_procs();
#endif
  answer.status = isogc_start(asked->backend);
  if (!answer.status && asked->kind != ASK) {
    /* An interruption can only lengthen a calibration, so the shorter one is nearer the truth. */
    const int timed = asked->kind == TIME_CALL || asked->kind == TIME_PART;
    if (timed) start_threads();
    const double before = timed ? time_cycle() : 0;
    if (asked->kind == TIME_PART) answer.nanoseconds = isogc_timers[asked->index]((int)asked->calls);
    else make_calls(asked, &answer, randomness, given, buffers, status);
    const double after = timed ? time_cycle() : 0;
    if (timed) stop_threads();
    answer.cycle = before < after ? before : after;
  }
  answer.transcript_bytes = transcript.used;
  fwrite(&answer, sizeof answer, 1, out);
  for (uint64_t i = 0; i < asked->instances; i++) fputc(status[i] ? -status[i] : 0, out);
  for (int k = 0; k < MOST_BUFFERS; k++) {
    MARK_PUBLIC(buffers[k], asked->sizes[k]);
    fwrite(buffers[k], 1, asked->sizes[k], out);
    free(given[k]), free(buffers[k]);
  }
  fwrite(transcript.bytes, 1, transcript.used, out);
  fflush(out);
  free(randomness), free(status), free(transcript.bytes);
  return (int)answer.status;
}

int main(int argc, char **argv) {
  struct rlimit stack;
  if (!getrlimit(RLIMIT_STACK, &stack) && stack.rlim_cur < ISOGC_STACK_BYTES) {
    stack.rlim_cur = stack.rlim_max < ISOGC_STACK_BYTES ? stack.rlim_max : ISOGC_STACK_BYTES;
    setrlimit(RLIMIT_STACK, &stack);
  }
  /* Whatever a library prints must stay out of the replies. */
  FILE *in = argc > 1 ? fopen(argv[1], "rb") : stdin, *out = argc > 1 ? fopen("/dev/null", "wb") : fdopen(dup(1), "wb");
  if (!in || !out || dup2(2, 1) < 0) return perror(argv[argc > 1]), EXIT_PROTOCOL;
  for (request asked; fread(&asked, sizeof asked, 1, in);) {
    if (argc > 2) asked.calls = strtoul(argv[2], NULL, 10);
    const int status = serve(&asked, in, out);
    if (status && argc > 1) return fprintf(stderr, "%s: status %d\n", argv[1], status), EXIT_FAILURE;
  }
  return 0;
}
