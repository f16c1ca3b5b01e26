// Functions that return early make their frame late. Exceptions must still restore the callers' registers.

static volatile long seed = 5;

__attribute__((noinline)) static long fail_at_zero(long depth) {
  if (depth == 0) throw depth;
  return depth;
}

// Framed blocks lie both before and after the return that has no frame.
__attribute__((noinline)) long descend(long depth, long *total) {
  if (!total) return -1;
  if (depth < 0) return depth * 3;
  long first = seed + depth, second = seed * depth;
  if (__builtin_expect(depth % 3 == 0, 0)) first += fail_at_zero(depth);
  long below = descend(depth - 1, total);
  *total += first;
  return below + first * second;
}

int main() {
  long total = 0, a = seed, b = seed * 2, c = seed * 3, d = seed * 4, e = seed * 5;
  if (descend(4, nullptr) != -1 || descend(-2, &total) != -6) return 1;
  try {
    descend(7, &total);
    return 2;
  } catch (long) {
  }
  return (a != seed) + (b != seed * 2) + (c != seed * 3) + (d != seed * 4) + (e != seed * 5) + (total != 0);
}
