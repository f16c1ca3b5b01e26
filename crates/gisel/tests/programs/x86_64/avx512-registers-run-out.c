// More vectors and masks than there are registers, under each set of features that reaches them in another way. Each
// function must give what the same source gives without AVX-512.
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

#define EACH_OF_8(do, base) do(base##0) do(base##1) do(base##2) do(base##3) do(base##4) do(base##5) do(base##6) do(base##7)
#define EACH_VECTOR(do) EACH_OF_8(do, 0) EACH_OF_8(do, 01) EACH_OF_8(do, 02) EACH_OF_8(do, 03) EACH_OF_8(do, 04)
#define EACH_MASK(do) EACH_OF_8(do, 0) EACH_OF_8(do, 01)

__attribute__((noinline)) static void pause(void) { __asm__ volatile(""); }

#define LOAD(n) Vector v##n = data[n];
#define COMPARE(n) __typeof__(last < last) m##n = v##n < last;
#define MIX(n) v##n = (v##n * 3 ^ last) + (last >> 3), last = v##n;
#define CHOOSE(n) last = (v##n & m##n) | (last & ~m##n), last += 1;
#define STORE(n) data[n] = v##n ^ last;
#define CHURN(name, lane, bytes, features)                                                                             \
  __attribute__((target(features), noinline, min_vector_width(512))) static void name(void *memory, int rounds) {      \
    typedef lane Vector __attribute__((vector_size(bytes), aligned(1)));                                               \
    Vector *data = memory, last = data[0];                                                                             \
    EACH_VECTOR(LOAD)                                                                                                  \
    for (int round = 0; round < rounds; round++) {                                                                     \
      EACH_MASK(COMPARE) EACH_VECTOR(MIX) if (round == 2) pause();                                                     \
      EACH_MASK(CHOOSE)                                                                                                \
    }                                                                                                                  \
    EACH_VECTOR(STORE)                                                                                                 \
  }
#define SHAPE(name, lane, bytes)                                                                                       \
  CHURN(name##_plain, lane, bytes, "sse2")                                                                             \
  CHURN(name##_foundation, lane, bytes, "avx512f")                                                                     \
  CHURN(name##_lengths, lane, bytes, "avx512vl")                                                                       \
  CHURN(name##_level4, lane, bytes, "avx512vl,avx512bw,avx512dq")
#define FUNCTIONS(name) {name##_plain, name##_foundation, name##_lengths, name##_level4}

SHAPE(words, uint16_t, 16)
SHAPE(doubles, uint32_t, 32)
SHAPE(quads, uint64_t, 64)

// The indices are also the lanes that are masked off, and the instruction faults if the two share a register.
__attribute__((target("avx512f"), noinline)) static int gathers_beside_indices(const int *table) {
  __m512i indices = _mm512_loadu_si512(table);
  return _mm512_reduce_add_epi32(_mm512_mask_i32gather_epi32(indices, 0x00FF, indices, table, 4));
}

__attribute__((target("avx512f"), noinline)) static int decorations(const float *one) {
  __m512 sum = _mm512_set1_ps(2.5f);
  __m512i rounded;
  __mmask16 low = 0x000F, greater;
  __asm__("vaddps %1%{1to16%}, %0, %0 %{%2%}" : "+v"(sum) : "m"(*one), "Yk"(low));
  __asm__("vcvtps2dq %{ru-sae%}, %1, %0" : "=v"(rounded) : "v"(sum));
  __asm__("vpcmpnled %2, %1, %0" : "=k"(greater) : "v"(rounded), "v"(_mm512_set1_epi32(3)));
  return greater;
}

int main(void) {
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq"))
    return 0;
  void (*shapes[3][4])(void *, int) = {FUNCTIONS(words), FUNCTIONS(doubles), FUNCTIONS(quads)};
  for (int shape = 0; shape < 3; shape++) {
    static uint32_t data[4][40 * 16];
    for (int level = 0; level < 4; level++) {
      for (uint32_t i = 0; i < 40 * 16; i++) data[level][i] = i * 2654435761u;
      shapes[shape][level](data[level], 5);
      if (memcmp(data[level], data[0], sizeof data[0])) return 1 + 4 * shape + level;
    }
  }
  int table[16];
  for (int i = 0; i < 16; i++) table[i] = 15 - i;
  if (gathers_beside_indices(table) != 2 * 28) return 20;
  float one = 1;
  return decorations(&one) == 0x000F ? 0 : 21;
}
