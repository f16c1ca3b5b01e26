// Each kind of constraint and operand modifier.
#define CHECK(condition) if (!(condition)) return __LINE__ % 255 + 1

typedef int Lanes __attribute__((vector_size(16)));
static volatile long seven = 7;
static long table[4] = {10, 20, 30, 40};
static __thread int own = 5;

__attribute__((noinline, used)) static long twice(long x) { return 2 * x; }

// Every register but one is taken, so the memory operands must share their base or have none.
__attribute__((noinline)) static long crowded(long *p) {
    long sum;
    asm("mov %1, %0; add %2, %0; add %3, %0; add %4, %0; add %H4, %0; xor %%ebx, %%ebx; mov $-1, %%r15"
        : "=&a"(sum)
        : "m"(p[0]), "m"(p[1]), "m"(p[3]), "m"(*(long(*)[2])table)
        : "rbx", "rcx", "rdx", "rsi", "r10", "r11", "r12", "r13", "r14", "r15", "cc");
    return sum;
}

int main(void) {
    long kept = seven * 3, x = seven, y;
    asm("lea 1(%1,%1,4), %0" : "=r"(y) : "r"(x));
    CHECK(y == 36);
    asm("mov $1, %0; add %1, %0; add %1, %0" : "=&r"(y) : "r"(x));
    CHECK(y == 15);
    asm("shl %b1, %0; add %2, %0; sub $%n3, %0" : "+r"(y) : "Jc"((int)x), "er"(-20L), "i"(100));
    CHECK(y == 2000);
    CHECK(crowded(table) == 100 && kept == 21);

    unsigned long low, high;
    asm("mulq %3" : "=a"(low), "=d"(high) : "%0"(-1UL), "rm"(x));
    CHECK(low == -7UL && high == 6);
    unsigned __int128 product;
    asm("mov %1, %%rax; mul %%rax" : "=A"(product) : "r"(1UL << 40));
    CHECK(product == (unsigned __int128)1 << 80);

    unsigned short halves = 0x1234;
    asm("xchgb %b0, %h0" : "+Q"(halves));
    CHECK(halves == 0x3412);
    asm("movzwl %w1, %k0" : "=r"(y) : "r"(-x));
    CHECK(y == 0xfff9);

    char to[8] = {0}, *end = to;
    const char *from = "copied";
    long count = 7;
    asm volatile("rep movsb" : "+D"(end), "+S"(from), "+c"(count) : : "memory");
    CHECK(to[5] == 'd' && end == to + 7 && count == 0);

    register long pinned asm("r10") = x;
    asm("inc %%r10" : "+r"(pinned));
    CHECK(pinned == 8);

    long cell = 7;
    _Bool swapped;
    int is_below, is_signed;
    asm volatile("lock; cmpxchg %3, %1" : "=@ccz"(swapped), "+m"(cell), "+a"(x) : "r"(9L));
    CHECK(swapped && cell == 9);
    asm("cmp %3, %2" : "=@ccb"(is_below), "=@ccnge"(is_signed) : "r"(-x), "r"(x));
    CHECK(is_below == 0 && is_signed == 1);

    double root;
    asm("sqrtsd %1, %0" : "=x"(root) : "xm"(x + 9.0));
    CHECK(root == 4);
    Lanes lanes = {1, 2, 3, 4};
    asm("movdqa %0, %%xmm3; pshufd %1, %%xmm3, %0" : "+x"(lanes) : "i"(0x1b) : "xmm3");
    CHECK(lanes[0] == 4 && lanes[3] == 1);

    long double extended = x, sine, cosine;
    asm("fsubrp %%st, %%st(1)" : "=t"(extended) : "0"(2.0L), "u"(extended) : "st(1)");
    CHECK(extended == 5);
    asm("fmul %1, %0" : "+t"(extended) : "f"(3.0L));
    CHECK(extended == 15);
    asm("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L));
    CHECK(cosine == 1 && sine == 0);

    asm("mov %a1, %0" : "=r"(y) : "p"(&table[x - 5]) : "memory");
    CHECK(y == 30);
    asm("mov %c1(%%rip), %0" : "=r"(y) : "i"(&table[3]) : "memory");
    CHECK(y == 40);
    asm("incl %0" : "+m"(own));
    CHECK(own == 6);
    asm("mov %%fs:0, %0" : "=r"(end));
    CHECK(end == __builtin_thread_pointer());
    asm("sub $256, %%rsp; call %P2; add $256, %%rsp" : "=a"(y), "+D"(x) : "X"(twice) : "rcx", "rdx", "rsi", "memory");
    CHECK(y == 14);
    asm("{movl $3, %k0|mov %k0, 4}" : "=r"(y));
    CHECK(y == 3 && kept == 21);
    return 0;
}
