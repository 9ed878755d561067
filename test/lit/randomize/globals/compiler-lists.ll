; The compiler's own lists are not padded, and still name the variables that are.
; RUN: %opt -passes=riffle-globals -riffle-seed=1 -riffle-padding=absolute:8:8 -S %s | FileCheck %s

; CHECK-DAG: @llvm.used = appending global [1 x ptr] [ptr @kept]
; CHECK-DAG: @llvm.global_ctors = appending global [1 x {
; CHECK-DAG: @kept = internal global {{.*}}[8 x i8]
@kept = internal global i64 1
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]

declare void @start()
