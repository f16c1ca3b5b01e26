// An unwinder leaves through `__builtin_eh_return`, with the stack of an outer frame and the registers that it has saved.
__attribute__((noinline)) long leave(long offset, void *handler) {
  if (!handler) return offset + 1;
  __builtin_eh_return(offset, handler);
}

long landed(void);

// `landed` takes four words of stack and calls `leave`, which comes back past them and not to its return address.
__asm__(".text\n"
        "landed: pushq %rbx\n"
        "  movq %rsp, %rbx\n"
        "  subq $32, %rsp\n"
        "  movl $32, %edi\n"
        "  leaq 1f(%rip), %rsi\n"
        "  callq leave\n"
        "  ud2\n"
        "1: movq %rsp, %rax\n"
        "  subq %rbx, %rax\n"
        "  popq %rbx\n"
        "  retq");

int main(void) { return landed() != 0 || leave(6, 0) != 7; }
