/* What the compiler and the target offer. */
#include <stdatomic.h>
#include <string.h>

#if defined(ISOGC_COUNT) && !defined(ISOGC_EMULATE)
#define ISOGC_EMULATE
#endif
#if defined(__x86_64__) && defined(__LP64__)
#define RT_X86 1
#include <cpuid.h>
#include <immintrin.h>
#else
#define RT_X86 0
#endif

#define RT_4_TIMES(x) {x, x, x, x}
#define RT_UNUSED __attribute__((__unused__))
#define RT_FUNCTION static RT_UNUSED __attribute__((__noinline__, __aligned__(64)))
#ifdef __OPTIMIZE__
#define RT_INLINE static inline RT_UNUSED __attribute__((__always_inline__))
#else /* unoptimised, inlined functions would each keep their own stack slots */
#define RT_INLINE static RT_UNUSED
#endif
#ifdef __clang__
#define RT_UNROLL _Pragma("clang loop unroll(full)")
#define RT_ROLL _Pragma("nounroll")
#define RT_PERMUTE(type, x, y, ...) __builtin_shufflevector(x, y, __VA_ARGS__)
#define RT_ALIGNS_SPILLS __attribute__((__force_align_arg_pointer__)) /* or a spilt vector may straddle two cache lines */
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define RT_PERMUTE(type, x, y, ...) __builtin_shuffle(x, y, (type){__VA_ARGS__})
#define RT_ALIGNS_SPILLS
#define RT_UNROLL _Pragma("GCC unroll 200")
#define RT_ROLL _Pragma("GCC unroll 1")
#endif

/* MemorySanitizer cannot follow a value through assembly. */
#if defined(__has_feature)
#if __has_feature(memory_sanitizer)
#define RT_OPAQUE(constraint, x) ((void)0)
#define RT_HIDES_IN_MEMORY
#define RT_ASSEMBLY 0
#endif
#endif
#ifndef RT_OPAQUE
/* Hides a value from the optimiser, which then can neither branch on it nor reorder its uses. */
#define RT_OPAQUE(constraint, x) __asm__ volatile("" : constraint(x))
#ifdef ISOGC_PORTABLE
#define RT_ASSEMBLY 0
#else
#define RT_ASSEMBLY RT_X86
#endif
#endif

/* Whether stack frames hold little but rows: optimised, and with no checker or emulation inside. */
#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(memory_sanitizer) || __has_feature(thread_sanitizer)
#define RT_SANITIZED
#endif
#endif
#if defined(__OPTIMIZE__) && !defined(RT_SANITIZED) && !defined(__SANITIZE_ADDRESS__) && !defined(ISOGC_CLAIM) && \
    !defined(ISOGC_EMULATE) && !defined(ISOGC_COUNT)
#define RT_LEAN_FRAMES 1
#else
#define RT_LEAN_FRAMES 0
#endif

/* Makes the optimiser forget what it has loaded. */
#define RT_FENCE() __asm__ volatile("" ::: "memory")

/* `isogc check` compares a step's result with what the bounds pass claims of it. */
#ifndef ISOGC_CLAIM
#define ISOGC_CLAIM(kernel, step, row) ((void)0)
#endif

/* Its taint checks abridge long calls from the start of each kernel. */
#ifndef ISOGC_KERNEL
#define ISOGC_KERNEL(...) ((void)0)
#define ISOGC_SECRET(x) ((void)0)
#endif

#ifdef ISOGC_COUNT
static _Thread_local uint64_t rt_counts[4];
#endif

#ifdef ISOGC_DECLASSIFY
void ISOGC_DECLASSIFY(void *, size_t);
RT_INLINE void rt_declassify(void *rt_data, size_t rt_size) { ISOGC_DECLASSIFY(rt_data, rt_size); } /* no local hides it here */
#define RT_DECLASSIFY(data, size) rt_declassify(data, size)
#else
#define RT_DECLASSIFY(data, size) ((void)0)
#endif
