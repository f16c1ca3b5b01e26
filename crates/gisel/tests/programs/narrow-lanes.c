/* Loops that the vectoriser turns into products of words, clamps and blends give what one lane at a time gives. */
#include <stdint.h>
#include <string.h>

enum { COUNT = 256 };
static int16_t left[2 * COUNT], right[2 * COUNT];
static int32_t wide[COUNT];
static uint8_t bytes[2 * COUNT];

#define CLAMP(x, least, greatest) ((x) < (least) ? (least) : (x) > (greatest) ? (greatest) : (x))

/* Defines a function that tells whether a loop of vectors differs from one that cannot be vectorised. */
#define DIFFERS(name, type, formula)                           \
  __attribute__((noinline)) static int name(void) {            \
    static type fast[COUNT], slow[COUNT];                      \
    for (int i = 0; i < COUNT; i++) fast[i] = (formula);       \
    for (volatile int at = 0; at < COUNT; at++) {              \
      int i = at;                                              \
      slow[i] = (formula);                                     \
    }                                                          \
    return memcmp(fast, slow, sizeof fast) != 0;               \
  }

DIFFERS(dot, uint32_t, (uint32_t)(left[2 * i] * right[2 * i]) + (uint32_t)(left[2 * i + 1] * right[2 * i + 1]))
DIFFERS(cross, uint32_t, (uint32_t)(left[2 * i] * right[2 * i + 1]) - (uint32_t)(left[2 * i + 1] * right[2 * i]))
DIFFERS(product, int32_t, left[i] * right[i])
DIFFERS(scaled, int32_t, left[i] * -32768 ^ right[i] * 32769 ^ (wide[i] >> 17) * -77)
DIFFERS(pairs, int16_t, bytes[2 * i] * 3 + bytes[2 * i + 1] + (int8_t)bytes[2 * i] * (int8_t)bytes[2 * i + 1])
DIFFERS(to_words, int16_t, CLAMP(wide[i], -32768, 32767))
DIFFERS(to_fewer_words, int16_t, CLAMP(wide[i], -32767, 32767))
DIFFERS(to_signed_bytes, int8_t, CLAMP(left[i], -128, 127))
DIFFERS(to_bytes, uint8_t, CLAMP(left[i], 0, 255))
DIFFERS(to_fewer_bytes, uint8_t, CLAMP(left[i], 0, 254))
DIFFERS(blend, uint8_t, (bytes[i] * (uint32_t)wide[1] + bytes[i + COUNT] * (uint32_t)wide[2]) >> 8)

int main(void) {
  static const int32_t edges[] = {0, 1, -1, 127, 128, -128, -129, 255, 256, 32767, 32768, -32768, -32769, INT32_MIN};
  uint32_t state = 1;
  for (int i = 0; i < 2 * COUNT; i++) {
    state = state * 1664525 + 1013904223;
    int32_t value = state >> 31 ? edges[(state >> 8) % (sizeof edges / sizeof *edges)] : (int32_t)(state << 1);
    left[i] = value, right[i] = i % 3 ? value >> 7 : value, wide[i / 2] = value, bytes[i] = state >> 16;
  }
  return dot() | cross() | product() | scaled() | pairs() | to_words() | to_fewer_words() | to_signed_bytes() |
         to_bytes() | to_fewer_bytes() | blend();
}
