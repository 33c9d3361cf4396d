/* valgrind runs ADX but does not admit to it, which would leave the scalar backend's assembly unchecked. */
#ifdef __x86_64__
#include <cpuid.h>

static int isogc_cpuid(unsigned leaf, unsigned subleaf, unsigned *eax, unsigned *ebx, unsigned *ecx, unsigned *edx) {
  const int known = __get_cpuid_count(leaf, subleaf, eax, ebx, ecx, edx);
  if (known && leaf == 7 && !subleaf && (*ebx & bit_BMI2)) *ebx |= bit_ADX;
  return known;
}
#define __get_cpuid_count isogc_cpuid
#endif
