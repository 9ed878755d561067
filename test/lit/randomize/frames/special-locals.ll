; An alloca that code generation must see by itself stays as it is, and is counted.
; RUN: %opt -passes=riffle-frames -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s

; CHECK-DAG: riffle-frames: 3 locals left alone, as code generation
; CHECK-DAG: riffle-frames: 1 locals permuted
; CHECK: @llvm.localescape(ptr %escaped)
; CHECK: @llvm.gcroot(ptr %root,
define void @function() gc "shadow-stack" {
  %ordinary = alloca i64
  %error = alloca swifterror ptr
  %escaped = alloca i64
  %root = alloca ptr
  call void (...) @llvm.localescape(ptr %escaped)
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr null, ptr %error
  ret void
}
