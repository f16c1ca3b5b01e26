/* gisel: compiles LLVM IR to an object, or into the memory of this process.
 *
 * A function that can fail gives an error, which the caller frees, or NULL. When it fails, its result is NULL.
 * Every function takes NULL for a handle: one that can fail gives GISEL_ERROR_USAGE, and the others do nothing.
 * No function keeps a pointer to its arguments, except for the context of a resolver.
 *
 * A compiler serves one call at a time. The other handles can be shared among threads. */

#ifndef GISEL_H
#define GISEL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gisel_error gisel_error;
typedef struct gisel_compiler gisel_compiler;
typedef struct gisel_object gisel_object;
typedef struct gisel_symbols gisel_symbols;
typedef struct gisel_answer gisel_answer;
typedef struct gisel_module gisel_module;

/* Such as "0.1.0". */
const char *gisel_version(void);

/* Errors */

enum {
    GISEL_ERROR_INPUT = 1,       /* The input is not valid IR. */
    GISEL_ERROR_UNSUPPORTED = 2, /* It uses something that gisel does not compile. */
    GISEL_ERROR_OPTIONS = 3,     /* An option, a target or a processor does not exist. */
    GISEL_ERROR_LINK = 4,        /* A module could not be loaded, as when a symbol is missing. */
    GISEL_ERROR_INTERNAL = 5,    /* gisel caught a fault of its own. The compiler can still be used. */
    GISEL_ERROR_USAGE = 6        /* An argument is NULL, or the compiler is busy. */
};

int gisel_error_kind(const gisel_error *error);
/* UTF-8, which lasts until the error is freed. */
const char *gisel_error_message(const gisel_error *error);
void gisel_error_free(gisel_error *error);

/* Compilers. Keep one for many modules: it reuses its memory. What it has made outlives it. */

gisel_compiler *gisel_compiler_new(void);
/* name               value                                         default
 * opt-level          0 compiles fastest; 1, 2 and 3 are the same   2
 * optimize-ir        true runs gisel's optimiser first             false
 * triple             such as aarch64-linux-gnu                     the module's, or the host's
 * cpu                a processor's name, or native                 the baseline
 * features           such as +avx2,-bmi
 * relocation-model   pic or static, for objects                    pic
 * frame-pointer      none, non-leaf or all                         none
 * function-sections  true or false                                 false
 * data-sections      true or false                                 false
 * threads            the most to use, or 0 for one on each core    0
 * verify             true checks the code after each pass          false */
gisel_error *gisel_compiler_set(gisel_compiler *compiler, const char *name, const char *value);
/* A warning of the last compilation, or NULL after the last. It lasts until the compiler's next use. */
const char *gisel_compiler_warning(gisel_compiler *compiler, size_t index);
void gisel_compiler_free(gisel_compiler *compiler);

/* Objects */

/* Compiles bitcode or textual IR to a relocatable ELF object. */
gisel_error *gisel_compile(gisel_compiler *compiler, const void *ir, size_t size, gisel_object **result);
const void *gisel_object_data(const gisel_object *object);
size_t gisel_object_size(const gisel_object *object);
void gisel_object_free(gisel_object *object);

/* Loading. Constructors and ifunc resolvers run during a load. `symbols` may be NULL. */

gisel_error *gisel_load(gisel_compiler *compiler, const void *ir, size_t size, const gisel_symbols *symbols,
                        gisel_module **result);

typedef struct {
    const void *data;
    size_t size;
} gisel_ir;

/* Loads modules that may refer to each other, in cycles too, as one. */
gisel_error *gisel_load_all(gisel_compiler *compiler, const gisel_ir *modules, size_t count,
                            const gisel_symbols *symbols, gisel_module **result);
/* The address of a function or variable that is neither internal nor thread-local, or NULL. */
void *gisel_module_lookup(const gisel_module *module, const char *name);

typedef void gisel_visitor(void *context, const char *name, void *address, size_t size, int is_function);

/* Visits all that gisel_module_lookup can find, in the order of their names. */
void gisel_module_each_symbol(const gisel_module *module, gisel_visitor *visit, void *context);
/* Once no other module and no gisel_symbols uses it, its destructors run and its memory is freed. */
void gisel_module_free(gisel_module *module);

/* Symbols. A name is looked for in the modules being loaded, then by the next four functions in their order, then in
 * the process, and last in the system's C, C++ and maths libraries. A change does not reach a load that has begun. */

typedef void gisel_resolver(void *context, const char *name, gisel_answer *answer);

gisel_error *gisel_symbols_define(gisel_symbols *symbols, const char *name, const void *address);
/* The module stays loaded until it is removed, and then as long as a module that uses it does. Until it is removed, its
 * names hide those of the modules that were added before. */
gisel_error *gisel_symbols_add(gisel_symbols *symbols, const gisel_module *module);
/* The resolver runs on the thread that loads, at most once for each name. If it gives no answer, the search goes on.
 * It must return, and must not use the compiler that is loading. */
gisel_error *gisel_symbols_resolve_with(gisel_symbols *symbols, gisel_resolver *resolver, void *context);
/* The library stays in the process for good. Its constructors may use `symbols`. */
gisel_error *gisel_symbols_open_library(gisel_symbols *symbols, const char *path);

gisel_symbols *gisel_symbols_new(void);
gisel_error *gisel_symbols_remove(gisel_symbols *symbols, const gisel_module *module);
void gisel_symbols_free(gisel_symbols *symbols);

/* A resolver's answers. */

void gisel_answer_address(gisel_answer *answer, const void *address);
/* A module that defines the name. It stays loaded as long as its caller does. */
void gisel_answer_module(gisel_answer *answer, const gisel_module *module);
/* IR that defines the name. It becomes part of the module being loaded, and may refer back to it. */
void gisel_answer_ir(gisel_answer *answer, const void *ir, size_t size);

#ifdef __cplusplus
}
#endif

#endif
