// flags: -fomit-frame-pointer
// A function without a frame pointer saves x29 for its caller, whose dynamic frame needs it.
__attribute__((noinline)) static long pass(long a) {
    register long b __asm__("x29") = a;
    __asm__ volatile("" : "+r"(b));
    return b;
}

int main(int count, char **arguments) {
    volatile char bytes[count + 9];
    bytes[0] = 0;
    return pass(count) - count + bytes[0];
}
