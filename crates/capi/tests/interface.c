// Calls every function of the header, rightly and wrongly.

#include "check.h"

static const char SEVEN[] = "@table = global [3 x i32] zeroinitializer\ndefine i32 @seven() {\n ret i32 7\n}";
static const char CALLER[] = "declare i32 @seven()\ndefine i32 @caller() {\n %x = call i32 @seven()\n ret i32 %x\n}";

static gisel_compiler *compiler;

static void objects(void) {
    gisel_object *object;
    check(gisel_compiler_set(compiler, "triple", "aarch64-linux-gnu"));
    check(gisel_compile(compiler, SEVEN, strlen(SEVEN), &object));
    const unsigned char *bytes = gisel_object_data(object);
    EXPECT(gisel_object_size(object) > 64 && !memcmp(bytes, "\177ELF", 4) && bytes[18] == 183);
    gisel_object_free(object);
    check(gisel_compiler_set(compiler, "triple", ""));

    const char *odd = "define void @f() \"novel\" {\n ret void\n}";
    gisel_module_free(load(compiler, odd, NULL));
    EXPECT(strstr(gisel_compiler_warning(compiler, 0), "novel") && !gisel_compiler_warning(compiler, 1));
}

static void errors(void) {
    gisel_object *object = (gisel_object *)1;
    gisel_module *module = (gisel_module *)1;
    const char *refused = "define void @f() safestack {\n ret void\n}";
    const char *huge = "@zeros = constant [1099511627776 x i8] zeroinitializer";
    EXPECT(is_error(gisel_compile(compiler, "define", 6, &object), GISEL_ERROR_INPUT, "1:") && !object);
    EXPECT(is_error(gisel_compile(compiler, refused, strlen(refused), &object), GISEL_ERROR_UNSUPPORTED, "'f'"));
    EXPECT(is_error(gisel_load(compiler, huge, strlen(huge), NULL, &module), GISEL_ERROR_UNSUPPORTED, "bytes"));
    EXPECT(is_error(gisel_load(compiler, CALLER, strlen(CALLER), NULL, &module), GISEL_ERROR_LINK, "seven") && !module);
    EXPECT(is_error(gisel_compiler_set(compiler, "speed", "9"), GISEL_ERROR_OPTIONS, "no option 'speed'"));
    EXPECT(is_error(gisel_compiler_set(compiler, "opt-level", "9"), GISEL_ERROR_OPTIONS, "cannot be '9'"));
    EXPECT(is_error(gisel_compile(NULL, "", 0, &object), GISEL_ERROR_USAGE, "'compiler'"));
    EXPECT(is_error(gisel_compile(compiler, NULL, 1, &object), GISEL_ERROR_USAGE, "'ir'"));
    EXPECT(is_error(gisel_compile(compiler, "", 0, NULL), GISEL_ERROR_USAGE, "'result'"));
    EXPECT(is_error(gisel_symbols_add(NULL, NULL), GISEL_ERROR_USAGE, "'symbols'"));
    EXPECT(!gisel_module_lookup(NULL, "f") && !gisel_object_size(NULL) && !gisel_error_kind(NULL));
    gisel_module_free(NULL);
}

static void list(void *text, const char *name, void *address, size_t size, int is_function) {
    EXPECT(address && size);
    sprintf((char *)text + strlen(text), "%s %zu,", name, is_function ? 0 : size);
}

static int eight(void) { return 8; }

static void resolve(void *module, const char *name, gisel_answer *answer) {
    gisel_object *object;
    EXPECT(!strcmp(name, "seven") && is_error(gisel_compile(compiler, "", 0, &object), GISEL_ERROR_USAGE, "busy"));
    module ? gisel_answer_module(answer, module) : gisel_answer_address(answer, (void *)eight);
}

static int caller_gives(const gisel_symbols *symbols) {
    gisel_module *module = load(compiler, CALLER, symbols);
    int result = call(module, "caller");
    gisel_module_free(module);
    return result;
}

static void modules(void) {
    gisel_module *callee = load(compiler, SEVEN, NULL), *both;
    char text[100] = "";
    gisel_module_each_symbol(callee, list, text);
    EXPECT(!strcmp(text, "seven 0,table 12,"));

    gisel_symbols *symbols = gisel_symbols_new();
    check(gisel_symbols_open_library(symbols, "libm.so.6"));
    EXPECT(is_error(gisel_symbols_open_library(symbols, "./absent.so"), GISEL_ERROR_LINK, "absent.so"));
    check(gisel_symbols_resolve_with(symbols, resolve, callee));
    EXPECT(caller_gives(symbols) == 7);
    check(gisel_symbols_resolve_with(symbols, resolve, NULL));
    check(gisel_symbols_add(symbols, callee));
    gisel_module *caller = load(compiler, CALLER, symbols);
    check(gisel_symbols_remove(symbols, callee));
    gisel_module_free(callee);
    EXPECT(caller_gives(symbols) == 8 && call(caller, "caller") == 7);
    gisel_module_free(caller);
    gisel_symbols_free(symbols);

    gisel_ir pair[] = {{CALLER, strlen(CALLER)}, {SEVEN, strlen(SEVEN)}};
    check(gisel_load_all(compiler, pair, 2, NULL, &both));
    EXPECT(call(both, "caller") == 7);
    gisel_module_free(both);
}

int main(void) {
    compiler = gisel_compiler_new();
    objects();
    errors();
    modules();
    gisel_compiler_free(compiler);
    puts(gisel_version());
}
