// One intrinsic of each shape, against plain C.

#include <immintrin.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))
#define EACH(count) for (int i = 0; i < (count); i++)

int numbers[16];

static void baseline(void) {
    __m128i a = _mm_loadu_si128((void *)numbers);
    __m128 x = _mm_cvtepi32_ps(a), nan = _mm_set1_ps(__builtin_nanf(""));
    CHECK(_mm_movemask_epi8(a) == 0x00FF && ((__v8hi)_mm_packs_epi32(a, a))[5] == -1);
    EACH(4) CHECK(((__v4si)_mm_srai_epi32(a, numbers[3] - 3))[i] == numbers[i] >> 2 && ((__v4si)_mm_slli_epi32(a, 300))[i] == 0);
    CHECK(_mm_cvtss_si32(x) == -4 && _mm_comilt_ss(x, -x) && !_mm_comieq_ss(nan, nan) && _mm_max_ps(x, -x)[0] == 4);
    CHECK(_mm_rsqrt_ss(-x)[0] > 0.49f && _mm_rsqrt_ss(-x)[1] == 1);
    unsigned long long sum;
    CHECK(_addcarry_u64(1, numbers[1], 2, &sum) == 1 && sum == 2 && _subborrow_u64(1, sum, 2, &sum) == 1);
    _mm_setcsr(_mm_getcsr()), _mm_pause();
    CHECK(__rdtsc() > 0);
}

__attribute__((target("avx2,bmi2,sse4.2,pclmul"))) static void extended(void) {
    __m256i a = _mm256_loadu_si256((void *)numbers), places = _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0);
    __m128i low = _mm256_castsi256_si128(a);
    EACH(8) CHECK(((__v8si)_mm256_permutevar8x32_epi32(a, places))[i] == numbers[7 - i]);
    EACH(8) CHECK(((__v8si)_mm256_maskload_epi32(numbers + 8, a))[i] == (i < 2 ? numbers[8 + i] : 0));
    EACH(8) CHECK(((__v8si)_mm256_mask_i32gather_epi32(a, numbers, places, a, 4))[i] == numbers[i < 2 ? 7 - i : i]);
    CHECK(((__v32qu)_mm256_shuffle_epi8(a, places))[0] == 0xFF && _mm256_testz_si256(a, ~a) && !_mm256_testc_si256(a, ~a));
    CHECK(_pext_u64(numbers[3], 6) == 2 && _mm_crc32_u8(0, numbers[3] - 4) == 0xF26B8303);
    CHECK(_mm_clmulepi64_si128(low, _mm_set1_epi64x(3), 1)[0] == 0xF00000006);
    CHECK(_mm_cmpestri(_mm_set1_epi8(5), 1, low, 16, _SIDD_CMP_EQUAL_ANY) == 12 && _mm_cmpistrz(low, low, 0));
}

int main(void) {
    EACH(16) numbers[i] = 3 * i - 4;
    __asm__ volatile("" ::: "memory");
    baseline();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) extended();
    return 0;
}
