// Loads and unloads a module COUNT times from four threads, and prints how far the heap and the mappings have grown
// since the first tenth of them, in KiB.

#include <malloc.h>
#include <pthread.h>

#include "check.h"

enum { THREADS = 4 };

static const char IR[] = "@counts = thread_local global [1024 x i32] zeroinitializer\n"
                         "declare i32 @seven()\n"
                         "define i32 @count() uwtable {\n"
                         "  %old = load i32, ptr @counts\n"
                         "  %step = call i32 @seven()\n"
                         "  %new = add i32 %old, %step\n"
                         "  store i32 %new, ptr @counts\n"
                         "  ret i32 %new\n"
                         "}";

static gisel_symbols *symbols;
static pthread_barrier_t all_here;
static int rounds;
static long heap[2], mapped[2];

static void measure(int moment) {
    if (pthread_barrier_wait(&all_here) == PTHREAD_BARRIER_SERIAL_THREAD) {
        FILE *sizes = fopen("/proc/self/statm", "r");
        EXPECT(fscanf(sizes, "%ld", &mapped[moment]) == 1);
        fclose(sizes);
        heap[moment] = mallinfo2().uordblks;
    }
    pthread_barrier_wait(&all_here);
}

static void *work(void *unused) {
    gisel_compiler *compiler = gisel_compiler_new();
    for (int round = 0; round < rounds; round++) {
        if (round == rounds / 10) measure(0);
        gisel_module *module = load(compiler, IR, symbols);
        EXPECT(call(module, "count") == 7 && call(module, "count") == 14);
        gisel_module_free(module);
    }
    measure(1);
    gisel_compiler_free(compiler);
    return unused;
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    rounds = atoi(argv[1]) / THREADS;
    gisel_compiler *compiler = gisel_compiler_new();
    gisel_module *callee = load(compiler, "define i32 @seven() {\n ret i32 7\n}", NULL);
    symbols = gisel_symbols_new();
    check(gisel_symbols_add(symbols, callee));
    gisel_module_free(callee);
    gisel_compiler_free(compiler);

    pthread_t threads[THREADS];
    pthread_barrier_init(&all_here, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    gisel_symbols_free(symbols);
    printf("%ld %ld\n", (heap[1] - heap[0]) / 1024, (mapped[1] - mapped[0]) * 4);
}
