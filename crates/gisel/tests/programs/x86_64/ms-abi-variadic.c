// A variadic `ms_abi` function finds its arguments, in registers and on the stack, after any number of named ones.
struct Large { long a, b, c; };

__attribute__((ms_abi, noinline)) double sum(int count, ...) {
    __builtin_ms_va_list list;
    __builtin_ms_va_start(list, count);
    double total = 0;
    while (count--) {
        total += __builtin_va_arg(list, double);
        total += __builtin_va_arg(list, int);
    }
    return total + __builtin_va_arg(list, struct Large).c;
}

__attribute__((ms_abi, noinline)) long sixth(long a, double b, long c, float d, long e, ...) {
    __builtin_ms_va_list list;
    __builtin_ms_va_start(list, e);
    return a + b + c + d + e + __builtin_va_arg(list, long);
}

int main(void) {
    return sum(3, 0.5, 1, 2.25, 4, 8.0, 16, (struct Large){0, 0, 32}) != 63.75 || sixth(1, 2, 4, 8, 16, 32L) != 63;
}
