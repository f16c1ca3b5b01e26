// Each function would give another result if alias analysis were a little too bold.

#include <stdint.h>
#include <string.h>

#define APART __attribute__((noinline))

static int *kept;
APART static void keep(int *pointer) { kept = pointer; }
APART static void bump(void) { ++*kept; }
APART static int *same(int *pointer) { return pointer; }

APART int escapes_to_a_callee(void) {
    int local = 1;
    keep(&local);
    local = 2;
    bump();
    return local;
}

APART int comes_back_from_a_callee(void) {
    int local = 1, *other = same(&local);
    local = 2;
    *other = 7;
    return local;
}

APART int passes_through_an_integer(uintptr_t zero) {
    int first = 1, second = 2;
    *(int *)((uintptr_t)&first + ((uintptr_t)&second - (uintptr_t)&first + zero)) = 9;
    return first + second;
}

APART int bytes_alias_everything(int *word, char *byte) {
    *word = 0x100;
    *byte = 1;
    return *word;
}

struct Inner {
    int a, b;
};
struct Outer {
    float f;
    struct Inner inner;
};
APART int members_alias_their_structures(struct Outer *outer, struct Inner *inner, int *b) {
    outer->inner.b = 1;
    inner->b += 2;
    *b += 4;
    return outer->inner.b;
}

APART int a_copy_outlives_its_source(struct Outer *source) {
    struct Outer copies[2];
    int index = source->inner.a;
    copies[0] = copies[1] = *source;
    source->inner.b = 0;
    return copies[0].inner.b + copies[index].inner.b;
}

APART int sums_into_what_it_reads(int *total, const int *values, int count) {
    for (int index = 0; index < count; index++) *total += values[index];
    return *total;
}

APART int reads_only_if_asked(const int *perhaps_null, int count) {
    int total = 0;
    for (int index = 0; index < count; index++) total += perhaps_null ? *perhaps_null * index : index;
    return total;
}

APART unsigned a_union_is_read_in_parts(float value, unsigned char byte) {
    union {
        float real;
        unsigned char bytes[4];
        unsigned short halves[2];
    } parts = {value};
    parts.bytes[2] = byte;
    return parts.halves[1];
}

int main(void) {
    int word, values[3] = {1, 2, 3};
    struct Outer outer = {0, {1, 0}};
    return escapes_to_a_callee() != 3 || comes_back_from_a_callee() != 7 || passes_through_an_integer(0) != 10 ||
           bytes_alias_everything(&word, (char *)&word) != 0x101 ||
           members_alias_their_structures(&outer, &outer.inner, &outer.inner.b) != 7 ||
           a_copy_outlives_its_source(&outer) != 14 || sums_into_what_it_reads(&values[1], values, 3) != 9 ||
           reads_only_if_asked(0, 4) != 6 || a_union_is_read_in_parts(1.0f, 0x12) != 0x3f12;
}
