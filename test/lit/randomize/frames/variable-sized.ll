; An alloca whose size varies stays as it is, and is counted. The rest of its frame is randomized.
; RUN: %opt -passes=riffle-frames -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s

; CHECK-DAG: riffle-frames: 1 locals left alone, as their size varies
; CHECK-DAG: riffle-frames: 2 locals permuted
; CHECK: %varying = alloca i8, i64 %size
; CHECK: call void @use({{.*}}, ptr %varying)
define void @function(i64 %size) {
  %number = alloca i64
  %varying = alloca i8, i64 %size
  %counted = alloca i8, i64 32
  call void @use(ptr %number, ptr %counted, ptr %varying)
  ret void
}

declare void @use(ptr, ptr, ptr)
