// Constraints that every target has, with templates that hold no instruction.
#define CHECK(condition) if (!(condition)) return __LINE__ % 255 + 1
#define THROUGH(constraint, value) ({ __typeof__(value) copy = value; asm volatile("" : "+" constraint(copy)); copy; })

struct Pair { int low, high; };
struct Large { long words[5]; };
static int counter;

asm(".pushsection .rodata.numbers,\"a\"\n"
    ".balign 4\n"
    ".globl squares\n"
    ".type squares, %object\n"
    "squares:\n"
    ".macro square n\n"
    "  .long \\n * \\n\n"
    ".endm\n"
    ".irp n, 1, 2, 3, 12\n"
    "  square \\n\n"
    ".endr\n"
    ".size squares, . - squares\n"
    ".popsection");
extern const int squares[4];

struct Note { int number, distance; };
extern const struct Note __start_notes[], __stop_notes[];
#define NOTE(number) \
    asm volatile(".pushsection notes,\"a\"\n.balign 4\n.long %c0\n.long %c1 - .\n.popsection" : : "i"(number), "i"(&counter))

int main(void) {
    CHECK(THROUGH("r", (signed char)-3) == -3);
    CHECK(THROUGH("r", (_Bool)1) == 1);
    CHECK(THROUGH("r", 0x123456789abcL) == 0x123456789abcL);
    CHECK(THROUGH("r", 1.5f) == 1.5f && THROUGH("r", -2.25) == -2.25);
    CHECK(THROUGH("r", &counter) == &counter);
    CHECK(THROUGH("m", 7) == 7 && THROUGH("rm", 8) == 8 && THROUGH("g", 9L) == 9);
    CHECK(THROUGH("r", ((struct Pair){1, 2})).high == 2);
    CHECK(THROUGH("m", ((struct Large){{1, 2, 3, 4, 5}})).words[4] == 5);

    int first, second;
    asm("" : "=r"(first), "=r"(second) : "1"(10), "0"(20));
    CHECK(first == 20 && second == 10);
    long wide;
    asm("" : "=r"(wide) : "0"(77));
    CHECK((int)wide == 77);

    CHECK(squares[2] == 9 && squares[3] == 144);
    NOTE(30);
    NOTE(12);
    int sum = 0;
    for (const struct Note *note = __start_notes; note < __stop_notes; note++) {
        CHECK((const char *)&note->distance + note->distance == (const char *)&counter);
        sum += note->number;
    }
    CHECK(sum == 42);
    return 0;
}
