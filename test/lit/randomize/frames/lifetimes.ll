; Locals share bytes only if they are never live together, and never where setjmp is called.
; RUN: %opt -passes=riffle-frames,verify -riffle-seed=1 -riffle-padding=absolute:0:0 -S %s | FileCheck %s

declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice

; CHECK-LABEL: @in_turn
; CHECK-NEXT: %frame = alloca [64 x i8]
; CHECK-NOT: {{alloca|lifetime}}
; CHECK: ret void
define void @in_turn() {
  %a = alloca [64 x i8]
  %b = alloca [64 x i8]
  call void @llvm.lifetime.start.p0(i64 64, ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(i64 64, ptr %a)
  call void @llvm.lifetime.start.p0(i64 64, ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(i64 64, ptr %b)
  ret void
}

; CHECK-LABEL: @together
; CHECK-NEXT: %frame = alloca [128 x i8]
define void @together() {
  %a = alloca [64 x i8]
  %b = alloca [64 x i8]
  call void @llvm.lifetime.start.p0(i64 64, ptr %a)
  call void @llvm.lifetime.start.p0(i64 64, ptr %b)
  call void @use(ptr %a)
  call void @use(ptr %b)
  ret void
}

; CHECK-LABEL: @returning_twice
; CHECK-NEXT: %frame = alloca [128 x i8]
define void @returning_twice() {
  %a = alloca [64 x i8]
  %b = alloca [64 x i8]
  call void @llvm.lifetime.start.p0(i64 64, ptr %a)
  call i32 @setjmp(ptr %a)
  call void @llvm.lifetime.end.p0(i64 64, ptr %a)
  call void @llvm.lifetime.start.p0(i64 64, ptr %b)
  call void @use(ptr %b)
  ret void
}
