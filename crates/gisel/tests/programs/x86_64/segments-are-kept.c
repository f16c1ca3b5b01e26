// Every kind of access through a pointer into `gs` stays in that segment.
// flags: -mavx2 -mcx16
#include <asm/prctl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef int eight __attribute__((ext_vector_type(8)));
typedef _Bool mask __attribute__((ext_vector_type(8)));
struct large { char bytes[1000]; };
struct small { long words[3]; };
struct all {
  __int128 pair;
  long double extended;
  struct large large;
  struct small small;
  int lanes[8];
  short counter;
};

static struct all real;
#define GS ((__seg_gs struct all *)0)

__attribute__((noinline)) int last_of(struct large copy) { return copy.bytes[999]; }

int main(void) {
  if (syscall(SYS_arch_prctl, ARCH_SET_GS, &real)) return 1;
  __seg_gs struct all *volatile hidden = GS;
  __seg_gs struct all *all = hidden;

  struct large large;
  memset(&large, 7, sizeof large);
  all->large = large;
  if (real.large.bytes[999] != 7) return 2;
  real.large.bytes[999] = 8;
  if (last_of(all->large) != 8) return 3;
  all->small = (struct small){{1, 2, 3}};
  if (real.small.words[2] != 3) return 4;
  all->extended = 1.5;
  if (real.extended != 1.5 || all->extended != 1.5) return 5;

  __atomic_store_n(&all->pair, 5, __ATOMIC_SEQ_CST);
  __atomic_fetch_add(&all->pair, (__int128)1 << 64, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&all->pair, __ATOMIC_SEQ_CST) != ((__int128)1 << 64 | 5) || (long)real.pair != 5) return 6;
  __atomic_fetch_nand(&all->counter, 0, __ATOMIC_SEQ_CST);
  if (real.counter != -1) return 7;

  volatile eight signs = {0, -1, 0, -1, 0, 0, 0, -1};
  mask chosen = __builtin_convertvector(signs, mask);
  __builtin_masked_store(chosen, (eight){1, 2, 3, 4, 5, 6, 7, 8}, all->lanes);
  if (real.lanes[0] != 0 || real.lanes[7] != 8) return 8;
  eight loaded = __builtin_masked_load(chosen, all->lanes, (eight)9);
  return loaded[0] != 9 || loaded[3] != 4;
}
