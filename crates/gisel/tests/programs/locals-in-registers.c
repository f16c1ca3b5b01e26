// At -O0 busy locals live in registers. Each function here reads a local at a point where that could go wrong.
#include <setjmp.h>
#include <stdint.h>

#define KEPT __attribute__((noinline)) static
static volatile int ten = 10;

KEPT int old_value_outlives_the_store(int n) {
    int a = 1, b = 2, sum = 0;
    while (n--) {
        sum += a++ * b--;
        int swapped = a;
        a = b;
        b = swapped;
    }
    return sum * 100 + a - b;
}

KEPT long both_operands_are_the_local(int n) {
    long x = 1;
    for (int i = 0; i < n; i++) {
        x += x;
        x ^= x >> 3;
    }
    return x;
}

KEPT uint64_t narrow_locals_drop_their_upper_bits(uint64_t wide, int n) {
    uint64_t sum = 0;
    for (int i = 0; i < n; i++) {
        uint32_t word = wide + i;
        int8_t byte = wide + i;
        uint16_t half = word + word;
        sum += word + (uint64_t)byte + half;
    }
    return sum;
}

KEPT void bump(int *counter) { ++*counter; }

KEPT int escaped_local_stays_in_memory(int n) {
    int counter = 0, *alias = &counter;
    for (int i = 0; i < n; i++) {
        counter += 2;
        bump(alias);
    }
    return counter;
}

KEPT uint32_t parts_and_other_types(int n) {
    union { uint32_t bits; float real; } same = {0};
    union { uint32_t word; uint8_t bytes[4]; } parts = {0};
    for (int i = 0; i < n; i++) {
        same.real += 1;
        parts.word += same.bits >> 23;
        parts.bytes[2]++;
    }
    return parts.word;
}

KEPT double halve(double x) { return x / 2; }

KEPT double floats_survive_calls(int n) {
    double sum = 0;
    float step = 1;
    for (int i = 0; i < n; i++) {
        sum += halve(step);
        step += step;
    }
    return sum;
}

KEPT int division_takes_fixed_registers(int n) {
    int a = 1000003, b = 7, c = 0;
    for (int i = 1; i <= n; i++) c += a / b + a % i + (a >> i), b += i;
    return c;
}

static jmp_buf resume;
KEPT void leave(void) { longjmp(resume, 1); }

KEPT int volatile_local_survives_longjmp(int n) {
    volatile int count = 0;
    if (setjmp(resume)) return count;
    for (int i = 0; i < n; i++) count++;
    leave();
    return -1;
}

int main(void) {
    int n = ten;
    if (old_value_outlives_the_store(n) != 1999) return 1;
    if (both_operands_are_the_local(n) != 1040) return 2;
    if (narrow_locals_drop_their_upper_bits(0x12345678fffffffb, n) != 21475164140) return 3;
    if (escaped_local_stays_in_memory(n) != 30) return 4;
    if (parts_and_other_types(n) != 656649) return 5;
    if (floats_survive_calls(n) != 511.5) return 6;
    if (division_takes_fixed_registers(n) != 1654873) return 7;
    if (volatile_local_survives_longjmp(n) != 10) return 8;
}
