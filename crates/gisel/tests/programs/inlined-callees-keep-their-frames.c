// What belongs to a callee's frame stays its own when it is inlined: copied arguments, and space from alloca.

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

struct Big {
    long parts[8];
};

__attribute__((noinline)) static long first(long *parts) { return parts[0]; }

INLINE long spoil(struct Big big, struct Big *original) {
    big.parts[0] += 5;
    original->parts[1] = 70;
    return first(big.parts) + big.parts[1];
}

INLINE long scratch(int count) {
    long *space = __builtin_alloca(count * sizeof(long));
    space[0] = count;
    return first(space);
}

static int sum(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--) total += va_arg(list, int);
    va_end(list);
    return total;
}

static int ignore(int kept, ...) { return kept; }

static jmp_buf back;
static void leave(void) { longjmp(back, 1); }
static int twice(int start) {
    volatile int trips = start;
    if (!setjmp(back)) {
        trips++;
        leave();
    }
    return trips + start;
}

int main(void) {
    struct Big big = {{1, 2}};
    if (spoil(big, &big) != 8 || big.parts[0] != 1 || big.parts[1] != 70) return 1;
    // Without giving the space back, this would take 80 GB of stack.
    volatile int count = 10000;
    for (int trip = 0; trip < 1000000; trip++)
        if (scratch(count) != 10000) return 2;
    return sum(3, 1, 2, 3) != 6 || ignore(4, 5, 6) != 4 || twice(20) != 41;
}
