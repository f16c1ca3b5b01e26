// flags: -mstrict-align
// Unaligned integers, floats and vectors keep their values when they are moved in pieces.
typedef int Vector __attribute__((vector_size(16)));
struct __attribute__((packed)) Packed { char tag; short small; long word; double real; Vector lanes; };

__attribute__((noinline)) void step(struct Packed *to, const struct Packed *from) {
    to->word = from->word + from->small;
    to->small = from->small * 2;
    to->real = from->real * 2;
    to->lanes = from->lanes + 1;
}

int main(void) {
    struct Packed values[2] = {{1, -3, 1L << 40, 1.25, {1, 2, 3, 4}}, {7}};
    step(values + 1, values);
    struct Packed *p = values + 1;
    return p->tag != 7 || p->small != -6 || p->word != (1L << 40) - 3 || p->real != 2.5 || p->lanes[3] != 5;
}
