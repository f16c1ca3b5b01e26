// Operands, flags, labels and symbols in inline assembly.

#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

typedef int Vector __attribute__((vector_size(16)));
long counter = 40;

static int is_positive(long value) {
    __asm__ goto("cmp %0, #0; b.gt %l1" : : "r"(value) : "cc" : yes);
    return 0;
yes:
    return 1;
}

int main(void) {
    long sum = 0, left = 10, loaded;
    __asm__("1: add %0, %0, %1 // a comment\n subs %1, %1, #1\n bne 1b" : "+r"(sum), "+r"(left) : : "cc");
    CHECK(sum == 55 && is_positive(sum) && !is_positive(-sum));

    int word, status, is_lower;
    __asm__("mov %w0, #-70000 + 4464; add %w0, %w0, %1" : "=&r"(word) : "I"(6));
    __asm__("cmp %w1, %w2" : "=@cclo"(is_lower) : "r"(3), "r"(word));
    CHECK(word == -65530 && is_lower);

    __asm__ volatile("2: ldxr %0, %2; add %0, %0, 2; stxr %w1, %0, %2; cbnz %w1, 2b" : "=&r"(loaded), "=&r"(status), "+Q"(counter));
    __asm__ volatile("adrp %0, counter; ldr %0, [%0, :lo12:counter]" : "=r"(loaded) : : "memory");
    CHECK(loaded == 42);

    Vector lanes = {1, 2, 3, 4};
    double half;
    __asm__("mul %0.4s, %0.4s, %0.4s; fmov %d1, #0.5" : "+w"(lanes), "=w"(half));
    CHECK(lanes[3] == 16 && half == 0.5);

    register long number __asm__("x8") = 172, process __asm__("x0");
    __asm__ volatile("svc 0" : "=r"(process) : "r"(number) : "x16", "x30", "v9");
    CHECK(process > 0);
    return 0;
}
