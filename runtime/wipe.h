/* Clears what a call leaves behind: its cells, its stack frames and the vector registers. */

RT_INLINE void rt_wipe(void *data, size_t size) {
  memset(data, 0, size);
  __asm__ volatile("" : : "r"(data) : "memory");
}

#if RT_X86
#define RT_LOW_REGISTERS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", \
                         "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

/* libc's memcpy uses these too, whichever backend ran. */
__attribute__((__target__("avx512f"))) RT_FUNCTION void rt_wipe_high_registers(void) {
  __asm__ volatile(".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                   "vpxord %%zmm\\n, %%zmm\\n, %%zmm\\n\n.endr" ::: "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21",
                   "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31");
}
#endif

RT_INLINE void rt_wipe_registers(void) {
#if RT_X86
  if (rt_cpu_has(RT_CPU_AVX512)) rt_wipe_high_registers();
  if (rt_cpu_has(RT_CPU_AVX2)) __asm__ volatile("vzeroall" ::: RT_LOW_REGISTERS);
  else __asm__ volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\npxor %%xmm\\n, %%xmm\\n\n.endr" ::: RT_LOW_REGISTERS);
#endif
}

/* The stack that such a function overwrites is what its caller's finished callees used. */
#define RT_WIPE_FUNCTION(name, bytes) \
  RT_FUNCTION void name(void) {       \
    unsigned char frames[bytes];      \
    rt_wipe_registers();              \
    rt_wipe(frames, sizeof frames);   \
  }

RT_WIPE_FUNCTION(rt_wipe_traces, RT_FRAME_BYTES)
