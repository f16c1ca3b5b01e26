// A load and a store that share an address, around each distance at which an offset needs another instruction.

#include <stdlib.h>
#include <string.h>

#define REACH (1L << 25)

#define DISTANCES(each, type)                                                                             \
    each(type, 0, 4096) each(type, 1, 32768) each(type, 2, 70000) each(type, 3, 70001)                    \
    each(type, 4, (1 << 24) - 8) each(type, 5, 1 << 24) each(type, 6, -264) each(type, 7, -4096)          \
    each(type, 8, -70000) each(type, 9, 4096 - (1 << 24)) each(type, 10, 8 - (1 << 24))
#define CASES(each) DISTANCES(each, char) DISTANCES(each, short) DISTANCES(each, long) DISTANCES(each, double)

#define DEFINE(type, number, distance)                                     \
    __attribute__((noinline)) void triple_##type##number(char *base) {     \
        typedef type __attribute__((aligned(1))) unaligned;                \
        *(unaligned *)(base + (distance)) *= 3;                            \
    }
CASES(DEFINE)

#define CHECK(type, number, distance)                  \
    {                                                  \
        char *volatile place = middle + (distance);    \
        type value = 5 + number;                       \
        memcpy(place, &value, sizeof value);           \
        triple_##type##number(middle);                 \
        memcpy(&value, place, sizeof value);           \
        failures += value != 3 * (5 + number);         \
    }

int main(void) {
    char *middle = (char *)calloc(2, REACH) + REACH;
    int failures = 0;
    CASES(CHECK)
    return failures;
}
