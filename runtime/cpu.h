/* The instruction sets that both the CPU and the operating system support. */
enum { RT_CPU_KNOWN = 1, RT_CPU_ADX = 2, RT_CPU_AVX2 = 4, RT_CPU_AVX512 = 8, RT_CPU_IFMA = 16, RT_CPU_PREFETCHW = 32 };

RT_FUNCTION unsigned rt_probe_cpu(void) {
  unsigned features = RT_CPU_KNOWN;
#if RT_X86
  unsigned eax, ebx, ecx, edx, basic, saved = 0;
  if (!__get_cpuid(1, &eax, &ebx, &basic, &edx) || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
    return features;
  if (basic & bit_OSXSAVE) __asm__("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
  /* XCR0: bits 1 and 2 are the 256-bit state; bits 5 to 7 are the masks and the 512-bit state. */
  const int avx2 = (basic & bit_AVX) && (ebx & bit_AVX2) && (saved & 0x06) == 0x06;
  if ((ebx & bit_BMI2) && (ebx & bit_ADX)) features |= RT_CPU_ADX;
  if (avx2) features |= RT_CPU_AVX2;
  if (avx2 && (ebx & bit_AVX512F) && (saved & 0xe0) == 0xe0) features |= RT_CPU_AVX512;
  if ((features & RT_CPU_AVX512) && (ebx & bit_AVX512IFMA)) features |= RT_CPU_IFMA;
  if (__get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && (ecx & bit_PRFCHW)) features |= RT_CPU_PREFETCHW;
#endif
  return features;
}

RT_INLINE int rt_cpu_has(unsigned wanted) {
  static atomic_uint cached;
  unsigned features = atomic_load_explicit(&cached, memory_order_relaxed);
  if (!features) atomic_store_explicit(&cached, features = rt_probe_cpu(), memory_order_relaxed);
  return (features & wanted) == wanted;
}
