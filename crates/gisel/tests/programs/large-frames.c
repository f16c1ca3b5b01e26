// Slots, spills and stack arguments beyond the reach of an offset, also under realignment, probes and alloca.
// flags: -fstack-clash-protection

#define MEBIBYTE (1 << 20)

__attribute__((noinline)) static long touch(volatile char *bytes, long size) {
    bytes[0] = 3, bytes[size / 2] = 5, bytes[size - 1] = 7;
    return size;
}

#define FRAME(name, size, alignment, dynamic)                                                                       \
    __attribute__((noinline)) long name(long a, long b, long c, long d, long e, long f, long g, long h, long i,     \
                                        double x) {                                                                 \
        _Alignas(alignment) volatile char first[size];                                                              \
        volatile char second[size + 3];                                                                             \
        volatile short odd[4099];                                                                                   \
        volatile char *more = dynamic ? __builtin_alloca(a * 9000) : second;                                        \
        long sizes = touch(first, size) + touch(second, size + 3);                                                  \
        odd[4098] = 11, more[1] = 13;                                                                               \
        long read = first[size - 1] + second[(size + 3) / 2] + first[0] + odd[4098] + more[1];                      \
        return (long)first % alignment + sizes - 2 * size - 3 + read - 39 + a + b + c + d + e + f + g + h + i + x;  \
    }

FRAME(small, 5000, 16, 0)
FRAME(large, MEBIBYTE, 16, 0)
FRAME(aligned, MEBIBYTE, 4096, 0)
FRAME(growing, MEBIBYTE, 64, 1)

int main(void) {
    long (*volatile frames[])(long, long, long, long, long, long, long, long, long, double) = {small, large, aligned,
                                                                                               growing};
    for (int index = 0; index < 4; index++)
        if (frames[index](1, 2, 3, 4, 5, 6, 7, 8, 9, 10) != 55) return index + 1;
    return 0;
}
