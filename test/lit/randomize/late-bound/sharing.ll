; Locals share bytes only by sharing a symbol, so code generation sees that they alias. That takes
; lifetimes that never meet, and no setjmp. A scalar never shares with a buffer.
; RUN: %opt -passes=riffle-frames,verify -riffle-seed=1 -riffle-placed -S %s | FileCheck %s

; CHECK-LABEL: @in_turn
; CHECK: getelementptr {{.*}} @riffle.number.1 to
; CHECK: getelementptr {{.*}} @riffle.number.1 to
; CHECK: getelementptr {{.*}} @riffle.number.0 to
define void @in_turn() {
  %small = alloca [16 x i8]
  %large = alloca [64 x i8]
  %scalar = alloca i64
  call void @llvm.lifetime.start.p0(i64 16, ptr %small)
  call void @use(ptr %small)
  call void @llvm.lifetime.end.p0(i64 16, ptr %small)
  call void @llvm.lifetime.start.p0(i64 64, ptr %large)
  call void @use(ptr %large)
  call void @llvm.lifetime.end.p0(i64 64, ptr %large)
  call void @llvm.lifetime.start.p0(i64 8, ptr %scalar)
  call void @use(ptr %scalar)
  ret void
}

; CHECK-LABEL: @returning_twice
; CHECK: getelementptr {{.*}} @riffle.number.2 to
; CHECK: getelementptr {{.*}} @riffle.number.3 to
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

declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice
