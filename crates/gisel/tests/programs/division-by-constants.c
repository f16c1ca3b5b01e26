// Each division by a constant is compared with the same one by a value that the compiler cannot see.
#include <stdint.h>

#define CHECK(type, divisor)                                                      \
    for (unsigned i = 0; i < sizeof samples / sizeof *samples; i++) {             \
        volatile type hidden = divisor;                                           \
        type x = samples[i];                                                      \
        if (x / (type)(divisor) != x / hidden || x % (type)(divisor) != x % hidden) return __LINE__; \
    }
#define CHECK_WIDTHS(divisor) CHECK(int32_t, divisor) CHECK(uint32_t, divisor) CHECK(int64_t, divisor) CHECK(uint64_t, divisor)

static int64_t samples[] = {0, 1, -1, 6, 7, -7, 8, -9, 1000, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};

static struct { char bytes[24]; } records[9];

int main(void) {
    CHECK_WIDTHS(1)
    CHECK_WIDTHS(3)
    CHECK_WIDTHS(7)
    CHECK_WIDTHS(8)
    CHECK_WIDTHS(-8)
    CHECK_WIDTHS(-10)
    CHECK_WIDTHS(INT32_MIN)
    volatile int near = 2, far = 8;
    return &records[near] - &records[far] != -6;
}
