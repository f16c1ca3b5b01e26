// Runs each case that is listed in the section `cases`, and prints a hash of what it wrote.
// A case that crashes or runs out of time prints its signal, and a new process goes on with the next.
// With a second argument, the bytes are printed too.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUT_BYTES = 1024, OUTPUT_BYTES = 4096, ROW_BYTES = 16 };

struct entry {
    const char *name;
    void (*run)(const uint8_t *input, uint8_t *output);
    uint64_t rounds;
};

extern const struct entry __start_cases[] __attribute__((weak)), __stop_cases[] __attribute__((weak));

static uint64_t state;

static uint64_t next(void) {
    state = (state + 1) * 0x9e3779b97f4a7c15u;
    return state ^= state >> 29;
}

// Bits that are often at the edge of a range, read as an integer or as a float.
static uint64_t word(unsigned bits) {
    static const double floats[] = {0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 255.5, 65520.0, 0x1p31, -0x1p31, 0x1p32, 0x1p63,
                                    0x1p64, 1e-40, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
    union { double real; float single; uint64_t bits; } value = {floats[next() % (sizeof floats / sizeof *floats)]};
    switch (next() % 8) {
    case 0: return next() % 5 - 2;
    case 1: return next() % 70;
    case 2: return ((uint64_t)1 << (bits - 1)) - next() % 2;
    case 3: return ((uint64_t)1 << next() % bits) - next() % 2;
    case 4: if (bits == 32) value.single = value.real; return value.bits;
    default: return next();
    }
}

static void fill(uint8_t *input, unsigned round) {
    state = round;
    unsigned bytes = 1 << round % 4;
    for (unsigned at = 0; at < INPUT_BYTES; at += bytes) {
        uint64_t value = word(bytes * 8);
        if (at >= 64 && next() % 8 == 0) memcpy(&value, input + at - 64, bytes);
        memcpy(input + at, &value, bytes);
    }
}

static void print_rows(const uint8_t *output, unsigned round) {
    static const uint8_t untouched[ROW_BYTES];
    for (unsigned row = 0; row < OUTPUT_BYTES; row += ROW_BYTES) {
        if (!memcmp(output + row, untouched, ROW_BYTES)) continue;
        printf("round %u, byte %u:", round, row);
        for (unsigned at = row; at < row + ROW_BYTES; at++) printf(" %02x", output[at]);
        puts("");
    }
}

static void run(const struct entry *entry, int is_verbose) {
    enum { MOST_ROUNDS = 32 };
    static _Alignas(64) uint8_t inputs[MOST_ROUNDS][INPUT_BYTES];
    static _Alignas(64) uint64_t output[OUTPUT_BYTES / 8];
    static unsigned filled;
    uint64_t hash = 0;
    for (unsigned round = 0; round < entry->rounds && round < MOST_ROUNDS; round++) {
        if (round == filled) fill(inputs[filled++], round);
        memset(output, 0, sizeof output);
        entry->run(inputs[round], (uint8_t *)output);
        for (unsigned at = 0; at < OUTPUT_BYTES / 8; at++) hash = (hash ^ hash >> 31 ^ output[at]) * 0x9e3779b97f4a7c15u;
        if (is_verbose) print_rows((uint8_t *)output, round);
    }
    printf("%016llx\n", (unsigned long long)hash);
}

// llc calls this to round to `bfloat`, and older versions of libgcc lack it.
__attribute__((weak)) float __truncsfbf2(float single) {
    union { float single; uint32_t bits; } value = {single};
    value.bits = (single != single ? value.bits | 0x400000 : value.bits + 0x7fff + (value.bits >> 16 & 1)) >> 16;
    return value.single;
}

int main(int argc, char **argv) {
    long milliseconds = argc > 1 ? atol(argv[1]) : 0;
    struct itimerval limit = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
    volatile long *started = mmap(0, sizeof *started, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    while (*started < __stop_cases - __start_cases) {
        if (fork() == 0) {
            while (*started < __stop_cases - __start_cases) {
                const struct entry *entry = &__start_cases[(*started)++];
                printf("@%s\n", entry->name);
                fflush(stdout);
                setitimer(ITIMER_PROF, &limit, 0);
                run(entry, argc > 2);
            }
            return 0;
        }
        int status;
        if (wait(&status) < 0) return 1;
        if (WIFSIGNALED(status)) printf("signal %d\n", WTERMSIG(status));
        else if (WEXITSTATUS(status)) printf("no signal, but status %d\n", WEXITSTATUS(status));
        fflush(stdout);
    }
}
