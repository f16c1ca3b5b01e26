// Finding where each of these is live exceeds the allocator's budget, so it estimates. Cycles carry some of them back.
static volatile unsigned source = 1;

#define TEN(M, n) M(n##0) M(n##1) M(n##2) M(n##3) M(n##4) M(n##5) M(n##6) M(n##7) M(n##8) M(n##9)
#define HUNDRED(M, n) \
  TEN(M, n##0) TEN(M, n##1) TEN(M, n##2) TEN(M, n##3) TEN(M, n##4) \
  TEN(M, n##5) TEN(M, n##6) TEN(M, n##7) TEN(M, n##8) TEN(M, n##9)
#define ALL(M) HUNDRED(M, 1) HUNDRED(M, 2) HUNDRED(M, 3) HUNDRED(M, 4) HUNDRED(M, 5)
#define MAKE(n) \
  unsigned v##n = source * n; \
  if (source == n % 3) source = 1;
#define USE(n) \
  total = total * 3 + v##n; \
  if (source == n % 3) source = 1;
#define EXPECT(n) expected = expected * 3 + n;

int main(void) {
  unsigned total = 0, expected = 0;
  volatile int rounds = 0;
  ALL(MAKE)
  // A cycle with two entries is no loop.
  if (source == 2) goto second;
first:
  ALL(USE)
second:
  for (int i = 0; i < 40; i++) source = source * source;
  if (++rounds < 2) goto first;
  ALL(EXPECT)
  ALL(EXPECT)
  return total != expected;
}
