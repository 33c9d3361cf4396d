/* Marks bytes as uninitialised, or as known again, for valgrind or MemorySanitizer. */
#ifdef WITH_MSAN
#include <sanitizer/msan_interface.h>
#define MARK_SECRET __msan_poison
#define MARK_PUBLIC __msan_unpoison
#else
#include <valgrind/memcheck.h>
#define MARK_SECRET (void)VALGRIND_MAKE_MEM_UNDEFINED
#define MARK_PUBLIC (void)VALGRIND_MAKE_MEM_DEFINED
#endif
