// Types keep a load apart from a store, but not two stores: allocated memory has the type that was stored last.
#include <stdlib.h>

#define APART __attribute__((noinline)) static

APART void again(int *p, float *q) { *p = 1; *q = 2.0f; *p = 1; }
APART void restore(int *p, float *q) { int kept = *p; *q = 2.0f; *p = kept; }
APART void last(int *p, float *q, int n) { for (int i = 0; i < n; i++) { *p = i; q[i] = 2; } }
APART void count(int *p, float *q, int n) { for (int i = 0; i < n; i++) { *p += i; q[i] = 3; } }

int main(void) {
    void *volatile memory = malloc(400);
    volatile int n = 100;
    again(memory, memory);
    if (*(int *)memory != 1) return 1;
    restore(memory, memory);
    if (*(int *)memory != 1) return 2;
    last((int *)memory + 99, memory, n);
    if (((float *)memory)[99] != 2) return 3;
    ((int *)memory)[99] = 0;
    count((int *)memory + 99, memory, n);
    return ((float *)memory)[99] != 3 ? 4 : 0;
}
