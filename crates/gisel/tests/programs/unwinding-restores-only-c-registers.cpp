// A preserve_most function that throws has no chance to restore the registers that it promises to keep.
__attribute__((preserve_most, noinline)) void fail(long code) {
    if (code) throw code;
}

volatile long seeds[8] = {1, 2, 4, 8, 16, 32, 64, 128}, seen[8];

struct Witness {
    long a = seeds[0], b = seeds[1], c = seeds[2], d = seeds[3], e = seeds[4], f = seeds[5], g = seeds[6], h = seeds[7];
    ~Witness() { seen[0] = a, seen[1] = b, seen[2] = c, seen[3] = d, seen[4] = e, seen[5] = f, seen[6] = g, seen[7] = h; }
};

int main() {
    try {
        Witness witness;
        fail(seeds[0]);
    } catch (...) {
    }
    for (int at = 0; at < 8; at++)
        if (seen[at] != seeds[at]) return 1;
}
