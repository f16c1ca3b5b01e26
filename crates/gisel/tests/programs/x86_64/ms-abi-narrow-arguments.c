// A caller in Windows' convention need not extend a narrow argument, so the callee does.
#define MS __attribute__((ms_abi, noinline))

MS long of_bool(_Bool value) { return value; }
MS long of_unsigned(unsigned char value) { return value; }
MS long of_signed(short value) { return value; }

// The same functions as a caller sees them that leaves other bits above the argument.
typedef __attribute__((ms_abi)) long Whole(long);
Whole *volatile callees[] = {(Whole *)of_bool, (Whole *)of_unsigned, (Whole *)of_signed};

int main(void) {
  if (callees[0](0x123401) != 1) return 1;
  if (callees[1](0x1234fe) != 0xfe) return 2;
  if (callees[2](0x12fffe) != -2) return 3;
  return 0;
}
