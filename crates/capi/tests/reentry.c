// Changes a gisel_symbols from a library's constructor and from a module's destructor. With PLUGIN, it is that library.

void reenter(void);

#ifdef PLUGIN
__attribute__((constructor)) static void begin(void) { reenter(); }
#else
#include "check.h"

static const char ENDING[] =
    "@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @end, ptr null }]\n"
    "declare void @again()\ndefine void @end() {\n call void @again()\n ret void\n}";

static gisel_symbols *symbols;
static int entries;

void reenter(void) {
    check(gisel_symbols_define(symbols, "again", (void *)reenter));
    entries++;
}

int main(void) {
    gisel_compiler *compiler = gisel_compiler_new();
    symbols = gisel_symbols_new();
    check(gisel_symbols_open_library(symbols, "./plugin.so"));
    EXPECT(entries == 1);

    gisel_module *hidden = load(compiler, ENDING, symbols), *hiding = load(compiler, ENDING, symbols);
    check(gisel_symbols_add(symbols, hidden));
    gisel_module_free(hidden);
    check(gisel_symbols_add(symbols, hiding));
    check(gisel_symbols_remove(symbols, hiding));
    EXPECT(entries == 1);
    gisel_module_free(hiding);
    printf("%d\n", entries);
}
#endif
