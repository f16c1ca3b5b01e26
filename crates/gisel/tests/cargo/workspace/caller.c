#include <stdio.h>

unsigned sum(const unsigned *numbers, size_t count);

int main(void) { printf("%u\n", sum((unsigned[]){1, 2, 3, 4}, 4)); }
