; llvm.objectsize, which is left to the back end at -O0, gives the size of each object that it can see.
@array = global [40 x i8] zeroinitializer
@replaceable = weak global [40 x i8] zeroinitializer

declare void @abort()
declare ptr @malloc(i64) allocsize(0)
declare ptr @calloc(i64, i64) allocsize(0, 1)

define void @expect(i64 %found, i64 %wanted) noinline {
  %is_right = icmp eq i64 %found, %wanted
  br i1 %is_right, label %right, label %wrong
wrong:
  call void @abort()
  unreachable
right:
  ret void
}

define void @check(ptr byval([24 x i8]) %copy, ptr %any, i64 %seven, i1 %true) noinline {
entry:
  %local = alloca [10 x i8]
  %empty = alloca [0 x i8]
  %variable = alloca i32, i64 %seven
  %inside = getelementptr i8, ptr %local, i64 3
  %beyond = getelementptr i8, ptr %local, i64 11
  %before = getelementptr i8, ptr %local, i64 -1
  %moved = getelementptr i8, ptr %local, i64 %seven
  %either = select i1 %true, ptr %local, ptr @array
  %block = call ptr @malloc(i64 33)
  %table = call ptr @calloc(i64 %seven, i64 3)
  %local.size = call i64 @llvm.objectsize.i64.p0(ptr %local, i1 false, i1 true, i1 false)
  call void @expect(i64 %local.size, i64 10)
  %empty.size = call i64 @llvm.objectsize.i64.p0(ptr %empty, i1 false, i1 true, i1 false)
  call void @expect(i64 %empty.size, i64 0)
  %inside.size = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  call void @expect(i64 %inside.size, i64 7)
  %beyond.size = call i64 @llvm.objectsize.i64.p0(ptr %beyond, i1 false, i1 true, i1 false)
  call void @expect(i64 %beyond.size, i64 0)
  %before.size = call i64 @llvm.objectsize.i64.p0(ptr %before, i1 false, i1 true, i1 false)
  call void @expect(i64 %before.size, i64 0)
  %global.size = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i8, ptr @array, i64 8), i1 false, i1 true, i1 false)
  call void @expect(i64 %global.size, i64 32)
  %weak.size = call i64 @llvm.objectsize.i64.p0(ptr @replaceable, i1 false, i1 true, i1 false)
  call void @expect(i64 %weak.size, i64 -1)
  %copy.size = call i64 @llvm.objectsize.i64.p0(ptr %copy, i1 false, i1 true, i1 false)
  call void @expect(i64 %copy.size, i64 24)
  %any.size = call i64 @llvm.objectsize.i64.p0(ptr %any, i1 false, i1 true, i1 false)
  call void @expect(i64 %any.size, i64 -1)
  %any.least.size = call i64 @llvm.objectsize.i64.p0(ptr %any, i1 true, i1 true, i1 false)
  call void @expect(i64 %any.least.size, i64 0)
  %variable.size = call i64 @llvm.objectsize.i64.p0(ptr %variable, i1 false, i1 true, i1 false)
  call void @expect(i64 %variable.size, i64 -1)
  %variable.dynamic.size = call i64 @llvm.objectsize.i64.p0(ptr %variable, i1 false, i1 true, i1 true)
  call void @expect(i64 %variable.dynamic.size, i64 28)
  %moved.size = call i64 @llvm.objectsize.i64.p0(ptr %moved, i1 false, i1 true, i1 true)
  call void @expect(i64 %moved.size, i64 3)
  %either.size = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 false, i1 true, i1 false)
  call void @expect(i64 %either.size, i64 40)
  %either.least.size = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 true, i1 true, i1 false)
  call void @expect(i64 %either.least.size, i64 10)
  %either.dynamic.size = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 false, i1 true, i1 true)
  call void @expect(i64 %either.dynamic.size, i64 10)
  %block.size = call i64 @llvm.objectsize.i64.p0(ptr %block, i1 false, i1 true, i1 false)
  call void @expect(i64 %block.size, i64 33)
  %table.size = call i64 @llvm.objectsize.i64.p0(ptr %table, i1 false, i1 true, i1 true)
  call void @expect(i64 %table.size, i64 21)
  br i1 %true, label %other, label %join
other:
  br label %join
join:
  %joined = phi ptr [ %local, %entry ], [ @array, %other ]
  %joined.size = call i64 @llvm.objectsize.i64.p0(ptr %joined, i1 false, i1 true, i1 false)
  call void @expect(i64 %joined.size, i64 40)
  ret void
}

define i32 @main() {
  call void @check(ptr byval([24 x i8]) @array, ptr @array, i64 7, i1 true)
  ret i32 0
}
