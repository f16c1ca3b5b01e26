// The thunk for a variadic function of a second base adjusts `this`, and jumps with every argument as it came.
#include <cstdarg>

struct First {
  virtual ~First() {}
  long padding = 0;
};
struct Second {
  virtual double sum(int count, ...) = 0;
};
struct Both : First, Second {
  double start = 0.5;
  double sum(int count, ...) override;
};

__attribute__((noinline)) double Both::sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = start;
  while (count--) {
    total += va_arg(list, int);
    total += va_arg(list, double);
  }
  va_end(list);
  return total;
}

int main() {
  Both both;
  Second *volatile second = &both;
  return second->sum(9, 1, 1., 2, 2., 3, 3., 4, 4., 5, 5., 6, 6., 7, 7., 8, 8., 9, 9.) != 90.5;
}
