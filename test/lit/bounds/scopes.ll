; A local follows its lifetime markers only where they are sure. A tail call stays one.
; RUN: %bound -S %s 2>&1 | FileCheck %s
; CHECK: riffle-bounds: 5 locals bounded

declare void @use(ptr)
declare void @next()

; CHECK-LABEL: @sure(
; CHECK: inside:
; CHECK: lifetime.start
; CHECK: 0xf8
; CHECK: 0xf9
; CHECK-NEXT: lifetime.end
; CHECK: after:
; CHECK-NEXT: ret void
define void @sure(i1 %enters) {
  %local = alloca i32
  br i1 %enters, label %inside, label %after
inside:
  call void @llvm.lifetime.start.p0(i64 4, ptr %local)
  call void @use(ptr %local)
  call void @llvm.lifetime.end.p0(i64 4, ptr %local)
  br label %after
after:
  ret void
}

; CHECK-LABEL: @ended_without_a_start(
; CHECK: 0xf8
; CHECK-NOT: lifetime
; CHECK: after:
; CHECK-NEXT: 0xf9
; CHECK-NEXT: ret void
define void @ended_without_a_start(i1 %enters) {
  %local = alloca i32
  br i1 %enters, label %inside, label %after
inside:
  call void @llvm.lifetime.start.p0(i64 4, ptr %local)
  call void @use(ptr %local)
  br label %after
after:
  call void @llvm.lifetime.end.p0(i64 4, ptr %local)
  ret void
}

; CHECK-LABEL: @loaded_early(
; CHECK: 0xf8
; CHECK-NEXT: load i32
; CHECK-NOT: lifetime
; CHECK: ret i32
define i32 @loaded_early() {
  %local = alloca i32
  %unneeded = load i32, ptr %local
  call void @llvm.lifetime.start.p0(i64 4, ptr %local)
  call void @use(ptr %local)
  call void @llvm.lifetime.end.p0(i64 4, ptr %local)
  ret i32 %unneeded
}

; CHECK-LABEL: @tail(
; CHECK: 0xf9
; CHECK-NEXT: musttail call void @next()
define void @tail() {
  %local = alloca i32
  call void @use(ptr %local)
  musttail call void @next()
  ret void
}

; CHECK-LABEL: @copied_by_a_tail_call(
; CHECK: tail call void @take(
; CHECK-NEXT: 0xf9
declare void @take(ptr byval(i32))
define void @copied_by_a_tail_call() {
  %local = alloca i32
  call void @use(ptr %local)
  tail call void @take(ptr byval(i32) %local)
  ret void
}
