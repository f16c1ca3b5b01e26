// flags: -mstack-alignment=64
// A callee finds the promised alignment below a dynamic allocation too.
__asm__(".text; misalignment: lea 8(%rsp), %rax; and $63, %eax; ret");
long misalignment(void *);

int main(int count, char **arguments) {
    long all = 0;
    for (int size = count; size < 200; size += 16) {
        char bytes[size];
        all |= misalignment(bytes);
    }
    return all;
}
