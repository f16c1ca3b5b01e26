// x87 stores the leading one of a number, so some encodings disagree with their exponent.
#include <math.h>
#include <stdint.h>
#include <string.h>

#define ONE (1ull << 63)

struct encoding {
    uint64_t significand, sign_and_exponent;
};

static const struct encoding without_one[] = {{0, 0x7fff}, {1, 0xffff}, {ONE >> 1, 0x7fff}, {0, 1}, {5, 0xc000}};
static const struct encoding with_needless_one[] = {{ONE, 0}, {ONE | 7, 0x8000}, {~0ull, 0}};

__attribute__((noinline, optnone)) static long double decode(struct encoding encoding) {
    long double number;
    memcpy(&number, &encoding, sizeof number);
    return number;
}

int main(void) {
    for (int i = 0; i < 5; i++) {
        long double x = decode(without_one[i]);
        if (!isnan(x) || __builtin_issignaling(x) || isinf(x) || isfinite(x) || isnormal(x)) return 1;
    }
    for (int i = 0; i < 3; i++) {
        long double x = decode(with_needless_one[i]);
        if (isnan(x) || __builtin_issignaling(x) || !isfinite(x) || __builtin_iszero(x)) return 2;
    }
    return 0;
}
