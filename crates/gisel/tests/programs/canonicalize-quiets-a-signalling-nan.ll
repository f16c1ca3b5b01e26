; llvm.canonicalize quiets a signalling NaN, in each format, in vectors, and in constants.

define i1 @quiets_half(i16 %bits) noinline {
  %value = bitcast i16 %bits to half
  %canonical = call half @llvm.canonicalize(half %value)
  %result = bitcast half %canonical to i16
  %quiet = and i16 %result, u0x0200
  %missing = xor i16 %quiet, u0x0200
  %all = bitcast i16 %missing to i16
  %right = icmp eq i16 %all, 0
  ret i1 %right
}

define i1 @quiets_bfloat(i16 %bits) noinline {
  %value = bitcast i16 %bits to bfloat
  %canonical = call bfloat @llvm.canonicalize(bfloat %value)
  %result = bitcast bfloat %canonical to i16
  %quiet = and i16 %result, u0x0040
  %missing = xor i16 %quiet, u0x0040
  %all = bitcast i16 %missing to i16
  %right = icmp eq i16 %all, 0
  ret i1 %right
}

define i1 @quiets_float(i32 %bits) noinline {
  %value = bitcast i32 %bits to float
  %canonical = call float @llvm.canonicalize(float %value)
  %result = bitcast float %canonical to i32
  %quiet = and i32 %result, u0x00400000
  %missing = xor i32 %quiet, u0x00400000
  %all = bitcast i32 %missing to i32
  %right = icmp eq i32 %all, 0
  ret i1 %right
}

define i1 @quiets_double(i64 %bits) noinline {
  %value = bitcast i64 %bits to double
  %canonical = call double @llvm.canonicalize(double %value)
  %result = bitcast double %canonical to i64
  %quiet = and i64 %result, u0x0008000000000000
  %missing = xor i64 %quiet, u0x0008000000000000
  %all = bitcast i64 %missing to i64
  %right = icmp eq i64 %all, 0
  ret i1 %right
}

define i1 @quiets_fp128(i128 %bits) noinline {
  %value = bitcast i128 %bits to fp128
  %canonical = call fp128 @llvm.canonicalize(fp128 %value)
  %result = bitcast fp128 %canonical to i128
  %quiet = and i128 %result, u0x00008000000000000000000000000000
  %missing = xor i128 %quiet, u0x00008000000000000000000000000000
  %all = bitcast i128 %missing to i128
  %right = icmp eq i128 %all, 0
  ret i1 %right
}

define i1 @quiets_three_float(<3 x i32> %bits) noinline {
  %value = bitcast <3 x i32> %bits to <3 x float>
  %canonical = call <3 x float> @llvm.canonicalize(<3 x float> %value)
  %result = bitcast <3 x float> %canonical to <3 x i32>
  %quiet = and <3 x i32> %result, splat (i32 u0x00400000)
  %missing = xor <3 x i32> %quiet, splat (i32 u0x00400000)
  %all = bitcast <3 x i32> %missing to i96
  %right = icmp eq i96 %all, 0
  ret i1 %right
}

define i1 @quiets_two_double(<2 x i64> %bits) noinline {
  %value = bitcast <2 x i64> %bits to <2 x double>
  %canonical = call <2 x double> @llvm.canonicalize(<2 x double> %value)
  %result = bitcast <2 x double> %canonical to <2 x i64>
  %quiet = and <2 x i64> %result, splat (i64 u0x0008000000000000)
  %missing = xor <2 x i64> %quiet, splat (i64 u0x0008000000000000)
  %all = bitcast <2 x i64> %missing to i128
  %right = icmp eq i128 %all, 0
  ret i1 %right
}

define i32 @main() {
  %constant = call float @llvm.canonicalize(float 0x7FF4000000000000)
  %bits = bitcast float %constant to i32
  %right0 = icmp uge i32 %bits, u0x7fc00000
  %half = call i1 @quiets_half(i16 u0x7d00)
  %right1 = and i1 %right0, %half
  %bfloat = call i1 @quiets_bfloat(i16 u0x7fa0)
  %right2 = and i1 %right1, %bfloat
  %float = call i1 @quiets_float(i32 u0x7fa00000)
  %right3 = and i1 %right2, %float
  %double = call i1 @quiets_double(i64 u0x7ff4000000000000)
  %right4 = and i1 %right3, %double
  %fp128 = call i1 @quiets_fp128(i128 u0x7fff4000000000000000000000000000)
  %right5 = and i1 %right4, %fp128
  %three_float = call i1 @quiets_three_float(<3 x i32> splat (i32 u0x7fa00000))
  %right6 = and i1 %right5, %three_float
  %two_double = call i1 @quiets_two_double(<2 x i64> splat (i64 u0x7ff4000000000000))
  %right7 = and i1 %right6, %two_double
  %status = select i1 %right7, i32 0, i32 1
  ret i32 %status
}
