// A preserve_most function that throws has no chance to restore the registers that it promises to keep.
__attribute__((preserve_most, noinline)) void fail(long code) {
    if (code) throw code;
}

volatile long seeds[8] = {1, 2, 4, 8, 16, 32, 64, 128};

int main() {
    long a = seeds[0], b = seeds[1], c = seeds[2], d = seeds[3], e = seeds[4], f = seeds[5], g = seeds[6], h = seeds[7];
    try {
        fail(seeds[0]);
    } catch (...) {
        seeds[0] = a, seeds[1] = b, seeds[2] = c, seeds[3] = d, seeds[4] = e, seeds[5] = f, seeds[6] = g, seeds[7] = h;
        for (int at = 0; at < 8; at++)
            if (seeds[at] != 1 << at) return 1;
        return 0;
    }
    return 1;
}
