// Values in the registers of the function that sets the jump, and of its caller, survive the jump.
static void *buffer[5];
static volatile long one = 1;

__attribute__((noinline)) static void leave(void) {
    __asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d; xor %%r14d, %%r14d; xor %%r15d, %%r15d"
                     : : : "rbx", "r12", "r13", "r14", "r15");
    __builtin_longjmp(buffer, 1);
}

__attribute__((noinline)) static long attempt(long a, double b) {
    long before = a * one;
    if (__builtin_setjmp(buffer)) return before + (long)b;
    leave();
    return -1;
}

int main(void) {
    long a = one * 2, b = one * 3, c = one * 5, d = one * 7;
    long result = attempt(40, one * 2.0);
    return result != 42 || a + b + c + d * one != 17;
}
