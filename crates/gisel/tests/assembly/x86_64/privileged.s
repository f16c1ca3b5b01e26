# Control, debug and segment registers.
mov %cr0, %rax; movq %r9, %cr3; mov %rcx, %cr8; MOV %CR8, %R15
mov %dr7, %rax; movq %r10, %db0
mov %ds, %ax; mov %cs, %r8d; movq %ss, %rdx; movw %gs, %r11w
movw %ax, %ds; movl %r9d, %ss; mov %rax, %fs
pushq %fs; pop %fs; push %gs; popq %gs
# Descriptors.
lgdt (%rax); lidtq 8(%rsp); sgdt outside(%rip); sidt (%r8)
lldt %ax; lldtw (%rax); ltr %r9w; lmsw %cx; verr %ax; verw outside(%rip)
sldt %ax; sldt (%rdi); str %eax; strq %r10; smsw %rax
lsl %ax, %ebx; larq (%rax), %r9
# Ports.
inb (%dx), %al; out %eax, (%dx); rep insb; rep outsw; insl
# The rest.
invlpg (%rax); invd; clts; swapgs; stac; clac; rsm
iretq; iret; lretq; lret; sysretq; sysretl; sysenter; sysexitq
vmcall; vmlaunch; vmresume; vmxoff; vmfunc
vmxon (%rax); vmptrld (%rbx); vmptrst (%r8); vmclear (%rax)
vmread %rax, %r9; vmread %rdx, (%rax); vmwrite %r8, %rbx; vmwriteq (%rax), %rbx
invept (%rax), %rbx; invvpid (%r9), %r10
vmrun; vmmcall; vmload; vmsave; stgi; clgi

.intel_syntax noprefix
mov rax, cr2; mov cr4, r8; mov dr6, rcx; mov eax, ds; mov ss, eax
lgdt [rax]; sidt [rax]; ltr ax; lldt word ptr [rax]; str word ptr [rax]; smsw eax; lsl eax, bx; lar r9, word ptr [rax]
invlpg [rax]; invlpg byte ptr [rax]; iretq; iretd; retf; retfq; sysret; sysretq; sysexit; sysexitq; insd; outsb
vmxon qword ptr [rax]; vmread rbx, rax; vmread qword ptr [rax], rbx; vmwrite rbx, qword ptr [rax]
invept rax, xmmword ptr [rbx]
