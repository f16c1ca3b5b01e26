// What the two sides of a generated signature share.

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 16, MORE_THAN_REGISTERS = 32 };

typedef double vector __attribute__((vector_size(16)));

_Alignas(128) unsigned char abi_input[BUFFER_BYTES], abi_output[BUFFER_BYTES];

void abi_check(void (*caller)(void), const void *input, size_t input_size, const unsigned char *expected, size_t size) {
    memcpy(abi_input, input, input_size);
    memset(abi_output, 0, size);
    caller();
#ifdef __x86_64__
    unsigned short status;
    __asm__ volatile("fnstsw %0; fninit" : "=m"(status));
    if (status >> 11 & 7) puts("the x87 stack is not empty");
#endif
    size_t at = 0;
    while (at < size && abi_output[at] == expected[at]) at++;
    if (at < size) printf("byte %zu of the output is %#x, not %#x\n", at, abi_output[at], expected[at]);
    else puts("intact");
}

// Overwrites every register that C lets it.
void abi_scramble(void) {
    static volatile long word = 0x5a5a5a5a5a5a5a5a;
    static volatile vector lanes = {-1.5, -2.5};
    long words[MORE_THAN_REGISTERS];
    vector vectors[MORE_THAN_REGISTERS];
#pragma GCC unroll 32
    for (int at = 0; at < MORE_THAN_REGISTERS; at++) words[at] = word, vectors[at] = lanes;
#pragma GCC unroll 32
    for (int at = 0; at < MORE_THAN_REGISTERS; at++) word = words[at], lanes = vectors[at];
}

// Copies a `byval` argument if it is aligned as it should be.
void abi_record(void *to, const void *from, size_t size, size_t align) {
    if ((uintptr_t)from % align == 0) memcpy(to, from, size);
}

void abi_next_word(va_list *list, long *to) { *to = va_arg(*list, long); }
void abi_next_double(va_list *list, double *to) { *to = va_arg(*list, double); }
void abi_next_long_double(va_list *list, long double *to) { *to = va_arg(*list, long double); }
void abi_next_vector(va_list *list, vector *to) { *to = va_arg(*list, vector); }
