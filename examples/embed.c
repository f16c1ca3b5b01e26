// Loads IR into this process and calls it. The function that it needs is compiled only when it is asked for.
//
//   cc embed.c $(pkg-config --cflags --libs gisel) -o embed

#include <gisel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char EVEN[] = "declare i32 @is_odd(i32)\n"
                           "declare void @report(i32)\n"
                           "define i32 @is_even(i32 %n) {\n"
                           "  call void @report(i32 %n)\n"
                           "  %is_zero = icmp eq i32 %n, 0\n"
                           "  br i1 %is_zero, label %yes, label %ask\n"
                           "yes:\n"
                           "  ret i32 1\n"
                           "ask:\n"
                           "  %less = sub i32 %n, 1\n"
                           "  %answer = call i32 @is_odd(i32 %less)\n"
                           "  ret i32 %answer\n"
                           "}\n";

static const char ODD[] = "declare i32 @is_even(i32)\n"
                          "define i32 @is_odd(i32 %n) {\n"
                          "  %even = call i32 @is_even(i32 %n)\n"
                          "  %odd = xor i32 %even, 1\n"
                          "  ret i32 %odd\n"
                          "}\n";

static void check(gisel_error *error) {
    if (error) {
        fprintf(stderr, "%s\n", gisel_error_message(error));
        gisel_error_free(error);
        exit(1);
    }
}

static void report(int n) { printf("is %d even?\n", n); }

static void resolve(void *context, const char *name, gisel_answer *answer) {
    (void)context;
    if (strcmp(name, "is_odd") == 0) gisel_answer_ir(answer, ODD, strlen(ODD));
}

int main(void) {
    gisel_compiler *compiler = gisel_compiler_new();
    check(gisel_compiler_set(compiler, "cpu", "native"));

    gisel_symbols *symbols = gisel_symbols_new();
    check(gisel_symbols_define(symbols, "report", (void *)report));
    check(gisel_symbols_resolve_with(symbols, resolve, NULL));

    gisel_module *module;
    check(gisel_load(compiler, EVEN, strlen(EVEN), symbols, &module));
    int (*is_even)(int) = (int (*)(int))gisel_module_lookup(module, "is_even");
    puts(is_even(2) ? "yes" : "no");

    gisel_module_free(module);
    gisel_symbols_free(symbols);
    gisel_compiler_free(compiler);
}
