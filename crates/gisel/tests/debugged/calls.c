volatile long sink;

__attribute__((noinline)) void innermost(int code) {
    sink = code; // stop here
}

__attribute__((noinline)) void forwarding(int code) { innermost(code + 1); }

static inline void helper(long amount) {
    long scaled = amount * 3;
    forwarding(amount);
    sink = scaled;
}

// `gone` is overwritten by the first call, and `g` arrives on the stack on x86-64.
__attribute__((noinline)) void outer(int gone, long kept, int c, int d, int e, int f, int g, short eighth) {
    __int128 wide = (__int128)kept << 70 | sink;
    sink = gone + c + d + e + f + g + eighth;
    helper(kept);
    sink = wide / sink;
}

int main(void) {
    outer(-7, 20, 3, 4, 5, 6, 7, -8);
    return 0;
}
