struct Shape {
    const char *name;
    int sides[2];
    enum { FLAT, SOLID } kind;
    unsigned flag : 1;
};

volatile int last;

__attribute__((noinline)) int area(struct Shape *shape, int scale) {
    int product = shape->sides[0] * shape->sides[1] * scale;

    last = product; // stop here
    return product;
}

static int doubled(struct Shape *shape) { return area(shape, 2) + last; }

__attribute__((noinline)) int measure(struct Shape *shape) {
    return doubled(shape) - 48;
}

int main(void) {
    struct Shape box = {"box", {3, 4}, SOLID, 1};
    return measure(&box) + last - 24;
}
