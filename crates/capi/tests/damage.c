// Compiles COUNT damaged copies of a module, on a stack of the least size that the manual allows. The compiler must
// still give the same object for the whole one. Prints how many were errors.

#include <pthread.h>

#include "check.h"

static char whole[1 << 20];
static size_t size;
static int count;

static void *work(void *unused) {
    gisel_compiler *compiler = gisel_compiler_new();
    gisel_object *before, *after;
    check(gisel_compile(compiler, whole, size, &before));
    int errors = 0;
    for (int round = 0; round < count; round++) {
        size_t length = round % 8 ? size : rand() % size + 1;
        char *damaged = memcpy(malloc(length), whole, length);
        for (int flips = 1 + round % 3; flips--;) damaged[rand() % length] ^= 1 << rand() % 8;
        gisel_error *error = gisel_compile(compiler, damaged, length, &after);
        EXPECT(!error != !after);
        errors += error != NULL;
        gisel_error_free(error);
        gisel_object_free(after);
        free(damaged);
    }
    check(gisel_compile(compiler, whole, size, &after));
    EXPECT(gisel_object_size(before) == gisel_object_size(after));
    EXPECT(!memcmp(gisel_object_data(before), gisel_object_data(after), gisel_object_size(after)));
    printf("%d\n", errors);
    return unused;
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    size = fread(whole, 1, sizeof whole, fopen(argv[1], "rb"));
    count = atoi(argv[2]);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    pthread_create(&thread, &attributes, work, NULL);
    pthread_join(thread, NULL);
}
