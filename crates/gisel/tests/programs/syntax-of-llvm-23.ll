; Floats by name, bits and shortest decimal; byte types; new attributes; and assembly of several lines.
module asm(target_features: "")
    ".pushsection .rodata"
    ".globl marker"
    "marker: .byte 9"
    ".popsection"

@marker = external dso_local global b8
@floats = global [6 x float] [float 1.100000e+00, float +inf, float -nan(0x5), float +snan(0x1), float f0x3EAAAAAB, float -0x1.8p+1]
@bits = global [6 x i32] [i32 u0x3F8CCCCD, i32 u0x7F800000, i32 u0xFFC00005, i32 u0x7F800001, i32 u0x3EAAAAAB, i32 u0xC0400000]

declare i32 @memcmp(ptr, ptr, i64)

define internal b64 @address() noipa nooutline flatten denormal_fpenv(preservesign) prefalign(16) {
  %bytes = bitcast ptr @floats to b64
  ret b64 %bytes
}

define i32 @main() {
  %bytes = call b64 @address()
  %floats = bitcast b64 %bytes to ptr
  %order = call i32 @memcmp(ptr %floats, ptr @bits, i64 24)
  %byte = load b8, ptr @marker
  %number = bitcast b8 %byte to i8
  %marker_differs = icmp ne i8 %number, 9
  %floats_differ = icmp ne i32 %order, 0
  %differs = or i1 %marker_differs, %floats_differ
  %status = zext i1 %differs to i32
  ret i32 %status
}
