// What every target's assembler reads. /* Comments */ of both kinds, and semicolons.
.data
.globl numbers, text
.type numbers, %object
numbers: .byte 1, -1, 'a', '\n', 0b101, 017; .short 0xBEEF
.balign 8, 0xEE
.long 1 + 2 * 3, 1 << 4 | 1, 2 + 7 & 3, -5 / 2, ~0 ^ 1, 3 > 2, !0, (1 + 2) % 2 /* inside */ + 1
.quad numbers + 8, outside - 1, end - numbers
.long outside - ., 1f - 0f, later
0: .octa 0x0102030405060708090a0b0c0d0e0f10
1: .float 1.5; .double -0.25
.uleb128 300; .sleb128 -300
.size numbers, . - numbers
text: .ascii "a;b\"#", "\x41\101é"; .asciz "//"; .string ""
.fill 3, 2, 0x1234; .skip 3, 7; .zero 2
.p2align 4,,3
.p2align 3
end:
.set later, 42
step = 1
.rept 3
  .byte step
  step = step * 3
.endr

.macro row first, second=9, rest:vararg
  .byte \first, \second
  .ifnb \rest
    row \rest
  .endif
.endm
row 1
row 1 + 1, 3, 4, 5, 6
row second=2, first=3
.macro named stem
  \stem\()_label: .byte 1
  .exitm
  .byte 2
.endm
named one
.purgem named
.irp size, 1, 2, 4
  .if \size == 1
    .byte 10
  .elseif \size == 2
    .byte 20
  .else
    .byte 40
  .endif
.endr
.irpc digit, 123
  .byte \digit
.endr
.ifdef numbers; .byte 1; .endif
.ifndef nothing; .byte 2; .endif
.ifc a, a; .byte 3; .endif

.pushsection .rodata.inner, "a", %progbits
.weak fallback
.hidden fallback
fallback: .long text - .
.subsection 1
.byte 2
.subsection 0
.byte 1
.popsection
.byte 0xAA
.section .text.shared, "axG", %progbits, shared, comdat
.weak shared
.type shared, %function
shared: ret
.size shared, . - shared
.previous
.byte 0xBB
.globl second_name
.set second_name, text + 1
.bss
"with space": .skip 24
.comm everyone, 16, 8
