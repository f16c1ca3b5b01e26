// FLT_ROUNDS, the builtin that sets it, the C library and the arithmetic all agree on the rounding mode.
#include <fenv.h>
#include <float.h>

#pragma STDC FENV_ACCESS ON

static const int library_modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};

// Three quarters of the last place is added to 1 and taken from -1. Each mode moves another set of the two.
#define MOVED(type, epsilon)                                                                                           \
    ({                                                                                                                 \
        volatile type one = 1, part = epsilon * 0.75;                                                                  \
        (one + part != one) + 2 * (-one - part != -one);                                                               \
    })

static int rounds_as(int mode) {
    static const int moved[] = {0, 3, 1, 2};
    return FLT_ROUNDS == mode && fegetround() == library_modes[mode] && MOVED(double, DBL_EPSILON) == moved[mode] &&
           MOVED(long double, LDBL_EPSILON) == moved[mode];
}

int main(void) {
    if (!rounds_as(1))
        return 1;
    for (volatile int mode = 0; mode < 4; mode++) {
        fesetround(library_modes[mode]);
        if (!rounds_as(mode))
            return 10 + mode;
        __builtin_set_flt_rounds(3 - mode);
        if (!rounds_as(3 - mode))
            return 20 + mode;
    }
    __builtin_set_flt_rounds(2);
    return rounds_as(2) ? 0 : 2;
}
