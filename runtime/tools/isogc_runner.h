/* What isogc_runner.c needs of the code that it runs, and what it offers to that code. */
#include <stddef.h>
#include <stdint.h>

typedef int isogc_function(uint8_t *const *buffers, int *status, size_t n);
typedef double isogc_timer(int calls); /* the nanoseconds of one, or -1 */

extern isogc_function *const isogc_functions[];
extern isogc_timer *const isogc_timers[];
int isogc_start(const char *backend); /* 0 if it can run */
int isogc_cores_used(void);
void isogc_take_counts(uint64_t counts[3]);

int64_t isogc_now(void);
int isogc_random(uint8_t *out, size_t size);
void isogc_declassify(void *data, size_t size);
void isogc_hide(const void *data, size_t size);
int isogc_skips(uint64_t *calls);
