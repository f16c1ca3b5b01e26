// Runs each case of a module on rows of inputs, and writes what it gives and the float exceptions that it raised.
//
// Arguments: the file of inputs, the bytes in a row, and the number of rounding modes to go through.
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MEMORY_BYTES = 256 };

extern const struct {
  void (*run)(const char *row, char *memory);
  size_t bytes;
} cases[];

int main(int count, char **arguments) {
  static _Alignas(64) char rows[1 << 22], memory[MEMORY_BYTES];
  static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  static const int exceptions[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
  FILE *inputs = count == 4 ? fopen(arguments[1], "rb") : NULL;
  if (!inputs) return 1;
  size_t size = fread(rows, 1, sizeof rows, inputs), row_bytes = atoi(arguments[2]), mode_count = atoi(arguments[3]);
  for (int index = 0; cases[index].run; index++) {
    for (size_t row = 0; row < size / row_bytes; row++) {
      memcpy(memory, rows + row * row_bytes, MEMORY_BYTES);
      fesetround(modes[row % mode_count]);
      feclearexcept(FE_ALL_EXCEPT);
      cases[index].run(rows + row * row_bytes, memory);
      int raised = fetestexcept(FE_ALL_EXCEPT), bits = 0;
      for (int bit = 0; bit < 5; bit++) bits |= (raised & exceptions[bit]) ? 1 << bit : 0;
      fwrite(memory, 1, cases[index].bytes, stdout);
      putchar(bits);
    }
  }
  return 0;
}
