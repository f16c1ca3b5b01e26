// Labels, `asm goto`, sections and functions in assembly, and Intel's syntax.
// flags: -masm=intel -fasynchronous-unwind-tables
#define CHECK(condition) if (!(condition)) return __LINE__ % 255 + 1

int backtrace(void **, int);
static volatile int ten = 10;

__attribute__((used)) static int depth(void) {
    void *frames[16];
    return backtrace(frames, 16) + ten - 10;
}

int through_assembly(void);
asm(".intel_syntax noprefix\n"
    ".globl through_assembly\n"
    ".type through_assembly, @function\n"
    "through_assembly:\n"
    ".cfi_startproc\n"
    "sub rsp, 40\n"
    ".cfi_adjust_cfa_offset 40\n"
    "call depth\n"
    "add rsp, 40\n"
    ".cfi_adjust_cfa_offset -40\n"
    "ret\n"
    ".cfi_endproc\n"
    ".size through_assembly, . - through_assembly");

__attribute__((naked)) static int difference(int a, int b) { asm("mov eax, edi; sub eax, esi; ret"); }

static inline int triangle(int n) {
    int sum = 0;
    asm("again%=: add %0, %1; .rept 200; nop; .endr; dec %1; jnz again%=" : "+r"(sum), "+r"(n));
    return sum;
}

__attribute__((noinline)) static int classify(int x) {
    int doubled;
    asm goto("lea %0, [%q1 + %q1]; test %1, %1; js %l[negative]; jz %l[zero]" : "=&r"(doubled) : "r"(x) : "cc" : negative, zero);
    return doubled;
negative:
    return doubled - 1000;
zero:
    return 555;
}

__attribute__((noinline)) static int out_of_line(int x) {
    asm("test %0, %0; jz 2f\n"
        "1:\n"
        ".pushsection .text.rare,\"ax\",@progbits\n"
        "2: mov %0, 99; jmp 1b\n"
        ".popsection"
        : "+r"(x));
    return x;
}

int main(void) {
    CHECK(triangle(ten) == 55 && triangle(ten - 7) == 6);
    CHECK(classify(ten) == 20 && classify(-ten) == -1020 && classify(0) == 555);
    CHECK(out_of_line(ten) == 10 && out_of_line(ten - 10) == 99);
    CHECK(difference(ten, 3) == 7);
    CHECK(through_assembly() > 4);

    int cells[4] = {1, 2, 3, 4}, picked;
    asm("mov %0, dword ptr [%1 + 4*%2 - 4]; add %0, %3" : "=&r"(picked) : "r"(cells), "r"(3L), "m"(cells[3]) : "memory");
    CHECK(picked == 7);
    long aligned;
    asm(".p2align 5\n2: lea %0, [rip + 2b]" : "=r"(aligned));
    CHECK(aligned % 32 == 0);
    return 0;
}
