// With AVX or LSE2, a 128-bit atomic load is a plain load, so it works on read-only memory.
#ifdef __x86_64__
#define FEATURES "avx,cx16"
#else
#define FEATURES "arch=armv8.4-a"
#endif

static const __int128 constant = (__int128)41 << 64 | 42;
static __int128 variable;

__attribute__((target(FEATURES))) int main(void) {
  const __int128 *volatile from = &constant;
  __int128 *volatile to = &variable;
  __atomic_store_n(to, __atomic_load_n(from, __ATOMIC_ACQUIRE), __ATOMIC_SEQ_CST);
  __atomic_store_n(to, __atomic_load_n(to, __ATOMIC_SEQ_CST) + 1, __ATOMIC_RELEASE);
  return __atomic_load_n(to, __ATOMIC_RELAXED) != __atomic_load_n(from, __ATOMIC_RELAXED) + 1;
}
