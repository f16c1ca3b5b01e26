.intel_syntax noprefix
start:
    MOV RAX, R9; mov byte ptr [r12], sil; mov word ptr [rbp + 2*r13 + 2], -1; mov eax, [rcx*8 + rbx - 4]
    mov eax, [rax + rsp]; mov eax, 8[rdi][rsi]; mov rax, qword ptr fs:[40]; mov ecx, dword ptr gs:[rdi]
    mov eax, offset outside; lea rax, [rip + outside + 8]; mov rax, qword ptr [rip + outside@GOTPCREL]
    mov eax, 0xFF; mov eax, 1 << 2 + 1; mov rax, 0x123456789; add dword ptr [rip + outside], 1
    movzx eax, byte ptr [rsi]; movsx rax, word ptr [rsi]; movsxd rax, ecx; cdqe; shl rax; imul ecx, 10
    lock xadd qword ptr [rdi], rax; rep movsb; rep stosd; movsd; movsd xmm0, qword ptr [rdi]
    rep movsq qword ptr es:[rdi], qword ptr [rsi]; push 1; push qword ptr [rax]
2:  jz 2b; jmp short 3f; call outside; call qword ptr [rax + 8]; jmp rax
3:  vpaddd ymm0, ymm1, ymmword ptr [rax]; pinsrw xmm0, word ptr [rax], 3; prefetcht0 byte ptr [rax]
    fld tbyte ptr [rdi]; fsubp st(1), st; fdivr st(2), st; fadd st, st(1); fistp qword ptr [rdi]
vpaddd zmm20 {k1} {z}, zmm2, zmmword ptr [rax + 64]
kortestq k1, k2
.att_syntax
    mov %eax, %ebx
