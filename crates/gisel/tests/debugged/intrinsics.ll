declare i32 @getpid()
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.assign(metadata, metadata, metadata, metadata, metadata, metadata)

define i32 @main(i32 %count) !dbg !4 {
  %home = alloca i32
  %negative = mul i32 %count, -3, !dbg !10
  %five = mul i32 %count, 5, !dbg !10
  call void @llvm.dbg.value(metadata i32 %negative, metadata !5, metadata !DIExpression()), !dbg !10
  call void @llvm.dbg.value(metadata !DIArgList(i32 %negative, i32 %five), metadata !6, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)), !dbg !10
  call void @llvm.dbg.value(metadata i32 %negative, metadata !7, metadata !DIExpression(DW_OP_constu, 1, DW_OP_shra, DW_OP_stack_value)), !dbg !10
  store volatile i32 9, ptr %home, !DIAssignID !11, !dbg !10
  call void @llvm.dbg.assign(metadata i32 9, metadata !8, metadata !DIExpression(), metadata !11, metadata ptr %home, metadata !DIExpression()), !dbg !10
  call void @llvm.dbg.value(metadata i32 4, metadata !9, metadata !DIExpression()), !dbg !10
  call void @llvm.dbg.value(metadata i32 poison, metadata !9, metadata !DIExpression()), !dbg !10
  %id = call i32 @getpid(), !dbg !10
  store volatile i32 %negative, ptr %home, !dbg !10
  store volatile i32 %five, ptr %home, !dbg !10
  ret i32 0, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "intrinsics.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "main", file: !1, line: 1, type: !DISubroutineType(types: !{!3}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "negative", scope: !4, type: !3)
!6 = !DILocalVariable(name: "sum", scope: !4, type: !3)
!7 = !DILocalVariable(name: "halved", scope: !4, type: !3)
!8 = !DILocalVariable(name: "stored", scope: !4, type: !3)
!9 = !DILocalVariable(name: "removed", scope: !4, type: !3)
!10 = !DILocation(line: 2, scope: !4)
!11 = distinct !DIAssignID()
