// Two tails that differ only in the width of an atomic access are not merged.
volatile int count;

__attribute__((noinline)) void add(int is_narrow, void *address, unsigned amount) {
    if (__builtin_expect(is_narrow, 1)) __atomic_fetch_add((unsigned char *)address, amount, __ATOMIC_RELAXED);
    else __atomic_fetch_add((unsigned *)address, amount, __ATOMIC_RELAXED);
    count++;
}

int main(void) {
    volatile int is_narrow = 0;
    unsigned word = 0xff;
    add(is_narrow, &word, 1);
    return word != 0x100;
}
