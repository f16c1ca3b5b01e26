// Each way of saying that the factors of a product of 64-bit lanes have 32 bits, and some that only look so.
typedef unsigned long long U;
typedef long long S;
typedef U U2 __attribute__((vector_size(16)));
typedef S S2 __attribute__((vector_size(16)));
typedef unsigned U4 __attribute__((vector_size(16)));
typedef unsigned H2 __attribute__((vector_size(8)));
typedef int I2 __attribute__((vector_size(8)));

static volatile U2 first = {0xFEDCBA9887654321, 0x12345678F0E1D2C3}, second = {0x8000000180000003, 0x7FFFFFFFFFFFFFFF};

#define LOW 0xFFFFFFFFull
#define ZEXT(x) __builtin_convertvector(__builtin_convertvector(x, H2), U2)
#define SEXT(x) ((U2)__builtin_convertvector(__builtin_convertvector(x, I2), S2))
#define PICK(x, ...) ((U2)__builtin_shufflevector((U4)(x), (U4){0}, __VA_ARGS__))
#define CHECK(left, right) \
  { \
    U2 a = first, b = second; \
    volatile U2 product = (left) * (right); \
    a = first, b = second; \
    volatile U2 l = (left), r = (right); \
    if (product[0] != l[0] * r[0] || product[1] != l[1] * r[1]) return __LINE__; \
  }

int main(void) {
  CHECK(a & LOW, b & LOW)
  CHECK(a & LOW, b >> 32)
  CHECK(a & 0xFFFF, b >> 40)
  CHECK(a & 0x1FFFFFFFF, b >> 31)
  CHECK(a & ((U2){LOW, ~0ull}), b & LOW)
  CHECK(ZEXT(a), ZEXT(b))
  CHECK(SEXT(a), SEXT(b))
  CHECK(SEXT(a), ZEXT(b))
  CHECK((U2)((S2)a >> 32), SEXT(b))
  CHECK(ZEXT(a), ((U2){LOW, LOW}))
  CHECK(SEXT(a), ((U2){-5, -5}))
  CHECK(SEXT(a), ((U2){LOW, LOW}))
  CHECK(a & LOW, PICK(b, 1, 4, 3, 4))
  CHECK(a & LOW, PICK(b, 3, 4, 1, 4))
  CHECK(a & LOW, PICK(b, 0, 4, 1, 4))
  CHECK(a & LOW, PICK(b, 1, 4, 3, 2))
  CHECK(PICK(a, 1, 0, 3, 2), PICK(b, 4, 1, 4, 3))
  return 0;
}
