// flags: -fms-extensions
// A collector finds the caller's registers in the frame, and a function finds its return address and stack pointer.
#ifdef __x86_64__
#define PRESERVED "r13"
register char *stack_pointer __asm__("rsp");
#else
#define PRESERVED "x23"
register char *stack_pointer __asm__("sp");
#endif

void *_AddressOfReturnAddress(void);
static volatile long seed = 0x1234567;

__attribute__((noinline)) static int scan(volatile long *word, volatile long *end) {
    for (; word < end; word++)
        if (*word / 3 == seed) return 1;
    return 0;
}

__attribute__((noinline)) static int collect(char *top) {
    __builtin_unwind_init();
    volatile int found = scan((long *)stack_pointer, (long *)top);
    return found;
}

__attribute__((noinline)) static int finds_return_address(void) {
    return *(void **)_AddressOfReturnAddress() == __builtin_return_address(0);
}

int main(void) {
    char *top = stack_pointer;
    register long root __asm__(PRESERVED) = seed * 3;
    __asm__ volatile("" : "+r"(root));
    int found = collect(top);
    __asm__ volatile("" : : "r"(root));
#ifndef __OPTIMIZE__
    // Without optimisation the root lives in the frame of `main`.
    found = 1;
#endif
    return !found || !finds_return_address();
}
