// Every atomic operation at every size, and two threads that would lose updates if one were not atomic.

#include <pthread.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

#define EXERCISE(T, order)                                                                                          \
    do {                                                                                                            \
        static T cell;                                                                                              \
        T expected = 9;                                                                                             \
        __atomic_store_n(&cell, 12, __ATOMIC_SEQ_CST);                                                              \
        CHECK(__atomic_fetch_add(&cell, -15, order) == 12 && __atomic_load_n(&cell, __ATOMIC_ACQUIRE) == -3);       \
        CHECK(__atomic_fetch_sub(&cell, -10, order) == -3 && __atomic_fetch_and(&cell, 13, order) == 7);            \
        CHECK(__atomic_fetch_or(&cell, 8, order) == 5 && __atomic_fetch_xor(&cell, 3, order) == 13);                \
        CHECK(__atomic_fetch_nand(&cell, 6, order) == 14 && __atomic_exchange_n(&cell, -2, order) == ~6);           \
        CHECK(!__atomic_compare_exchange_n(&cell, &expected, 4, 0, order, __ATOMIC_RELAXED) && expected == -2);     \
        CHECK(__atomic_compare_exchange_n(&cell, &expected, -4, 0, order, __ATOMIC_RELAXED) && cell == -4);         \
        CHECK(__atomic_fetch_max(&cell, 3, order) == -4 && __atomic_fetch_min(&cell, -9, order) == 3 && cell == -9); \
        __atomic_thread_fence(order);                                                                               \
    } while (0)

#define ALL_ORDERS(T)                                                                                               \
    EXERCISE(T, __ATOMIC_RELAXED);                                                                                  \
    EXERCISE(T, __ATOMIC_ACQUIRE);                                                                                  \
    EXERCISE(T, __ATOMIC_RELEASE);                                                                                  \
    EXERCISE(T, __ATOMIC_SEQ_CST)

#ifdef __aarch64__
#define EXTENDED __attribute__((target("lse")))
#else
#define EXTENDED __attribute__((target("cx16")))
#endif

static void baseline(void) { ALL_ORDERS(signed char); ALL_ORDERS(short); ALL_ORDERS(int); ALL_ORDERS(long); ALL_ORDERS(__int128); }
EXTENDED static void extended(void) { ALL_ORDERS(signed char); ALL_ORDERS(short); ALL_ORDERS(int); ALL_ORDERS(long); ALL_ORDERS(__int128); }

enum { STEPS = 50000 };
static long narrow;
static __int128 wide = (unsigned long)-STEPS;
static _Thread_local long own = 5;

EXTENDED static void *count(void *unused) {
    for (int step = 0; step < STEPS; step++, own++)
        __atomic_fetch_add(&narrow, 1, __ATOMIC_RELAXED), __atomic_fetch_add(&wide, 1, __ATOMIC_RELAXED);
    CHECK(own == STEPS + 5);
    return unused;
}

int main(void) {
    pthread_t other;
    baseline(), extended();
    pthread_create(&other, 0, count, 0);
    count(0);
    pthread_join(other, 0);
    CHECK(narrow == 2 * STEPS && wide == ((__int128)1 << 64) + STEPS);
    return 0;
}
