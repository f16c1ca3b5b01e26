// A strict operation raises the exceptions that it must and no others, whatever its result goes on to.
// flags: -ffp-model=strict -fno-math-errno -Xclang -fexperimental-max-bitint-width=256
#include <fenv.h>

#define RAISES(wanted, action) \
  feclearexcept(FE_ALL_EXCEPT); \
  action; \
  if (fetestexcept(FE_ALL_EXCEPT) != (wanted)) return __LINE__

__attribute__((noinline)) double lesser(double a, double b) { return __builtin_isless(a, b) ? a : b; }
__attribute__((noinline)) double either(double a, double b, double c) { return __builtin_isless(a, b) ? c : a; }
__attribute__((noinline)) int both(int a, double b) { return (a > 0) & (b < 1) ? fegetround() + 1 : 0; }
__attribute__((noinline)) void unused(double a) { (void)(a / 0); }

__attribute__((noinline)) int compares_once(double a) {
  int is_less = a < 1;
  feclearexcept(FE_ALL_EXCEPT);
  return is_less ? fegetround() : 7;
}

int main(void) {
  volatile double nan = __builtin_nan(""), signalling = __builtin_nans(""), huge = 1e308, result;
  volatile long double long_nan = __builtin_nanl("");
  volatile _BitInt(256) wide = -((_BitInt(256))1 << 200) - 1;
  volatile int truth;
  RAISES(0, result = lesser(1, nan));
  RAISES(0, result = either(1, nan, 2));
  RAISES(0, result = __builtin_fmin(1, nan));
  RAISES(0, result = __builtin_elementwise_maximum(huge, huge));
  RAISES(0, truth = __builtin_isless(long_nan, 1));
  RAISES(0, truth = long_nan == 1);
  RAISES(0, truth = compares_once(nan));
  RAISES(FE_INVALID, truth = long_nan < 1);
  RAISES(FE_INVALID, truth = both(0, nan));
  RAISES(FE_INVALID, result = signalling * 1);
  RAISES(FE_DIVBYZERO, unused(1));
  fesetround(FE_UPWARD);
  RAISES(FE_INEXACT, result = wide);
  return result != -0x1p200;
}
