// Under FENV_ACCESS, each operation runs where it stands: it is not folded, shared, hoisted, sunk or dropped.
#include <fenv.h>
#include <math.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#pragma STDC FENV_ACCESS ON

#define CHECK(condition) if (!(condition)) return __LINE__
#define RAISED(statement) (feclearexcept(FE_ALL_EXCEPT), (statement), fetestexcept(FE_ALL_EXCEPT))

static const int modes[] = {FE_UPWARD, FE_DOWNWARD};

__attribute__((noinline)) int rounding(double zero, double one, double three, int count) {
    fesetround(FE_DOWNWARD);
    CHECK(signbit(zero + -0.0));
    double down = one / three, constant_down = 1.0 / 3.0, product = -(down * down);
    fesetround(FE_UPWARD);
    CHECK(one / three > down && 1.0 / 3.0 > constant_down && -(down * down) < product);

    double quotients[2];
    for (int index = 0; index < count; index++) {
        fesetround(modes[index]);
        quotients[index] = one / three;
    }
    CHECK(quotients[0] > quotients[1]);
#ifdef __x86_64__
    int rounded[2];
    for (int index = 0; index < count; index++) {
        fesetround(modes[index]);
        rounded[index] = _mm_cvtsd_si32(_mm_set_sd(down));
    }
    CHECK(rounded[0] == 1 && rounded[1] == 0);
#endif
    fesetround(FE_TONEAREST);
    return 0;
}

__attribute__((noinline)) int exceptions(double zero, double one, double nan, double large) {
    volatile int answer;
    volatile unsigned long integer;
    CHECK(RAISED((void)(one / zero)) == FE_DIVBYZERO);
    CHECK(RAISED(answer = nan < one) == FE_INVALID && !answer);
    CHECK(RAISED(answer = (long double)nan >= one) == FE_INVALID && !answer);
    CHECK(RAISED(answer = zero < one) == 0 && answer);
    CHECK(RAISED(answer = nan == one) == 0 && !answer);
    CHECK(RAISED(answer = isless(nan, one)) == 0 && !answer);
    CHECK(RAISED(integer = one) == 0 && integer == 1);
    CHECK(RAISED(integer = large) == 0 && integer == 3ul << 62);
    return 0;
}

int main(void) {
    volatile double zero = 0, one = 1, three = 3, nan = NAN, large = 0x3p62;
    volatile int count = 2;
    int line = rounding(zero, one, three, count);
    return line ? line : exceptions(zero, one, nan, large);
}
