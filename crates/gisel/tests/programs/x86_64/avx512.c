// AVX-512 behind a check of the processor: masks, accesses that stop at a page's end, arguments, and inline assembly.
#include <immintrin.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define WIDE __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq"), noinline))

WIDE static uint64_t find(const char *text, int length, char wanted) {
  __mmask64 inside = length == 64 ? ~0ull : (1ull << length) - 1;
  return _mm512_mask_cmpeq_epi8_mask(inside, _mm512_maskz_loadu_epi8(inside, text), _mm512_set1_epi8(wanted));
}

WIDE static int keep_positive(int *to, const int *from) {
  __m512i all = _mm512_loadu_si512(from);
  __mmask16 positive = _mm512_cmpgt_epi32_mask(all, _mm512_setzero_si512());
  _mm512_mask_compressstoreu_epi32(to, positive, all);
  return __builtin_popcount(positive);
}

// The last goes on the stack.
WIDE __m512i ninth_less_first(__m512i a, __m512i b, __m512i c, __m512i d, __m512i e, __m512i f, __m512i g, __m512i h,
                              __m512i i) {
  return _mm512_sub_epi32(i, a);
}

// A caller can rely on only 256 bits of each register.
WIDE __attribute__((preserve_all)) void spoil(void) {
  __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n vpternlogd $255, %%zmm\\n, %%zmm\\n, %%zmm\\n\n .endr"
                   :
                   :
                   : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7");
}

WIDE static void across_calls(int *numbers) {
  __m512i a = _mm512_loadu_si512(numbers), twice = _mm512_add_epi32(a, a);
  __asm__ volatile("" : "+v"(a), "+v"(twice));
  spoil();
  __m512i same = ninth_less_first(a, a, a, a, a, a, a, a, twice), odd;
  __asm__("kmovw %k2, %%k2\n vmovdqa32 %1, %%zmm20\n vmovdqa32 %%zmm20, %0 %{%%k2%} %{z%}"
          : "=v"(odd)
          : "v"(same), "r"(0xAAAA)
          : "k2", "xmm20");
  _mm512_storeu_si512(numbers, odd);
}

int main(void) {
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq"))
    return 0;
  char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *end = pages + 4096;
  mprotect(end, 4096, PROT_NONE);
  memcpy(end - 7, "a,b,,cd", 7);
  if (find(end - 7, 7, ',') != 0x1A || find(end - 7, 7, 0) != 0) return 1;

  int numbers[16] = {-1, 5, 0, -7, 9, 0, 0, 0, 0, 0, 0, 0, -2, 0, 0, 11}, *kept = (int *)end - 3;
  if (keep_positive(kept, numbers) != 3 || kept[0] != 5 || kept[1] != 9 || kept[2] != 11) return 2;

  for (int i = 0; i < 16; i++) numbers[i] = i + 100;
  across_calls(numbers);
  for (int i = 0; i < 16; i++)
    if (numbers[i] != (i % 2 ? i + 100 : 0)) return 3;
  return 0;
}
