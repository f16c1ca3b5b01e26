// A non-temporal access moves the same bytes as any other, whatever its type and alignment.
#include <string.h>

typedef short eight_bytes __attribute__((vector_size(8)));
typedef float sixteen_bytes __attribute__((vector_size(16)));
typedef long thirty_two_bytes __attribute__((vector_size(32)));
typedef int unaligned __attribute__((vector_size(16), aligned(4)));

static _Alignas(32) char from[64], to[64];

#define COPY(type, offset) \
  memset(to, 0, sizeof to); \
  __builtin_nontemporal_store(__builtin_nontemporal_load((type *)(source + offset)), (type *)(target + offset)); \
  __atomic_thread_fence(__ATOMIC_SEQ_CST); \
  if (memcmp(from + offset, to + offset, sizeof(type)) || to[offset + sizeof(type)]) return __LINE__

int main(void) {
  char *volatile source = from, *volatile target = to;
  for (int index = 0; index < 64; index++) from[index] = index + 1;
  COPY(int, 0);
  COPY(long, 8);
  COPY(eight_bytes, 0);
  COPY(sixteen_bytes, 16);
  COPY(thirty_two_bytes, 0);
  COPY(unaligned, 4);
  return 0;
}
