// Runs each sample of the file INPUT: sets the registers, the flags and the memory, calls its function, and writes
// what became of them to the file OUTPUT. `State` in machine.rs has the same layout.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct state {
  uint64_t general[16];
  uint8_t vectors[8][64];
  uint64_t flags;
  uint64_t function;
  uint8_t memory[192];
};

__attribute__((section(".arena"), aligned(64))) uint8_t arena[192];
extern void (*const functions[])(void);

static void call(struct state *state, void (*function)(void)) {
#ifdef __x86_64__
#define GENERAL(EACH) \
  EACH(rax, 0) EACH(rcx, 1) EACH(rdx, 2) EACH(rsi, 6) EACH(rdi, 7) EACH(r8, 8) EACH(r9, 9) EACH(r10, 10)
#ifdef __AVX512F__
#define VECTOR "%%zmm\\n"
#else
#define VECTOR "%%ymm\\n"
#endif
#define LOAD(name, number) "mov 8 * " #number "(%%rbx), %%" #name "\n"
#define STORE(name, number) "mov %%" #name ", 8 * " #number "(%%rbx)\n"
  register void (*target)(void) __asm__("r12") = function;
  __asm__ volatile("lea -128(%%rsp), %%rsp\n"
                   ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n vmovups 128 + 64 * \\n(%%rbx), " VECTOR "\n .endr\n" //
                   GENERAL(LOAD) "pushq 640(%%rbx)\n popfq\n call *%1\n pushfq\n popq 640(%%rbx)\n" GENERAL(STORE)
                   ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n vmovups " VECTOR ", 128 + 64 * \\n(%%rbx)\n .endr\n"
                   "lea 128(%%rsp), %%rsp"
                   :
                   : "b"(state), "r"(target)
                   : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3",
                     "xmm4", "xmm5", "xmm6", "xmm7", "cc", "memory");
#else
  register struct state *base __asm__("x19") = state;
  register void (*target)(void) __asm__("x20") = function;
  __asm__ volatile("ldr x0, [%0, 640]\n msr nzcv, x0\n"
                   ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n ldr x\\n, [%0, 8 * \\n]\n ldr q\\n, [%0, 128 + 64 * \\n]\n .endr\n"
                   "blr %1\n"
                   ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n str x\\n, [%0, 8 * \\n]\n str q\\n, [%0, 128 + 64 * \\n]\n .endr\n"
                   "mrs x0, nzcv\n str x0, [%0, 640]"
                   :
                   : "r"(base), "r"(target)
                   : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x9", "x16", "x30", "v0", "v1", "v2", "v3", "v4",
                     "v5", "v6", "v7", "cc", "memory");
#endif
}

int main(void) {
  FILE *input = fopen(INPUT, "rb"), *output = fopen(OUTPUT, "wb");
  struct state state;
  while (fread(&state, sizeof state, 1, input) == 1) {
    memcpy(arena, state.memory, sizeof arena);
    call(&state, functions[state.function]);
    memcpy(state.memory, arena, sizeof arena);
    fwrite(&state, sizeof state, 1, output);
  }
  return fclose(output);
}
