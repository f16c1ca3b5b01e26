// What the C tests share.

#include <gisel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static inline void check(gisel_error *error) {
    if (error) {
        puts(gisel_error_message(error));
        exit(1);
    }
}

// Frees the error.
static inline int is_error(gisel_error *error, int kind, const char *words) {
    int is_right = gisel_error_kind(error) == kind && strstr(gisel_error_message(error), words);
    if (!is_right) printf("%d: %s\n", gisel_error_kind(error), gisel_error_message(error));
    gisel_error_free(error);
    return is_right;
}

static inline gisel_module *load(gisel_compiler *compiler, const char *ir, const gisel_symbols *symbols) {
    gisel_module *module;
    check(gisel_load(compiler, ir, strlen(ir), symbols, &module));
    return module;
}

static inline int call(const gisel_module *module, const char *name) {
    return ((int (*)(void))gisel_module_lookup(module, name))();
}
