.globl start
start:
    mov %rax, %r9; movb %ah, %cl; mov %sil, (%r12); movw $-1, 2(%rbp,%r13,2)
    mov $0xffffffff, %eax; movq $-1, %rax; movq $0x100000000, %r8; movabs $outside, %rdx
    mov $outside, %eax; movq $outside + 4, outside(,%rcx,8); movl $1, outside + 4(%rip)
    addl $0xffffff80, %ebx; add $200, %eax; and $0xfff0, %cx; cmpb $255, %al; sub $(3f - 2f + 1000), %rsi
2:  lea (%eax,%ebx), %ecx; lea -0x28955b88(%rax,%r10), %eax; lea (2 + 3)(%rsp), %rdi; lea 2b(%rip), %rax
3:  mov %fs:40, %rax; mov %gs:(%rdi), %ecx; mov 16, %ecx; mov outside@GOTPCREL(%rip), %rax
    shl %eax; salq $3, (%rdi); sar %cl, %bl; shld %rax, %rbx; imul $10, %ecx; imul %rsi; imull $300, (%rax), %edx
    test (%rdi), %eax; xchg %rbx, %rbx; xchg %ax, %ax; xchg (%rdi), %ecx; xchg %ecx, (%rdi)
    movzbl %al, %eax; movzx %ax, %ecx; movsx %eax, %rax; movzb (%rsi), %ecx; movsb (%rsi), %eax; cltq; cqo
    setnae %al; setb (%rdi); cmovl %eax, %ebx; cmovll %eax, %ebx; cmovnzq (%rdi), %rax; cmovpo %ax, %bx
    lock incl (%rdi); lock; cmpxchg16b (%rsi); rep stosq; repnz scasb; rep; nop; rep movsb (%rsi), %es:(%rdi)
    stos %al, (%rdi); push $1; push $300; pushq (%rax); pop %r12; pushf; popfq; int $0x80; in %dx, %al; outl %eax, $8
    call outside; call outside@PLT; call 4f; call *%rax; notrack jmp *8(%rdi); jmp outside; jne outside
4:  jz 4b; jnc 5f; jmp 6f; loop 4b; jrcxz 5f
5:  .skip 130, 0x90
6:  jg 4b
    movd %rax, %xmm0; movq %xmm1, %rcx; movd (%rdi), %xmm9; pmovmskb %xmm0, %rax; cvtsi2sd (%rdi), %xmm0
    cmpltps %xmm1, %xmm2; vcmpge_oqsd %xmm1, %xmm2, %xmm3; pclmulhqlqdq %xmm1, %xmm2; blendvps %xmm1, %xmm2
    vpblendvb %ymm9, (%rax), %ymm2, %ymm3; vcvtpd2psy (%rax), %xmm1; mulx %rax, %rbx, %rcx; crc32b (%rdi), %eax
    fldt (%rdi); fildq (%rdi); fxch; faddp; fsubp; fsubrp %st, %st(2); fdiv %st(3); fdiv %st, %st(3); fucomip
    fstcw (%rdi); fnstsw; fstsw %ax; fcomp; fcmovnbe %st(1), %st; fiaddl (%rax)
    .align 8
    ret $8
    .word 1 # a comment
vpxord %zmm31, %zmm16, %zmm7
vpternlogq $0x96, 128(%rax), %ymm17, %ymm2 {%k3} {z}
vmovdqu8 %zmm1, 65(%r13,%r9,2) {%k7}
vpcmpub $1, %zmm2, %zmm3, %k4 {%k5}
kmovq %rax, %k1
kmovd %k2, %r9d
kandnw %k1, %k2, %k3
vpdpbusd %ymm1, %ymm2, %ymm3
{vex} vpdpbusd %ymm1, %ymm2, %ymm3
gf2p8affineqb $3, %xmm1, %xmm2
xsaves64 (%rdi)
