; A call through an alias is judged by the function behind it, whatever type the call has.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -riffle-placed -S %s | FileCheck %s

@to_buffered = alias void (i32), ptr @buffered
@to_scalar = alias void (), ptr @scalar

; CHECK-LABEL: @caller
; CHECK-NEXT: call void @to_scalar()
; CHECK-NEXT: asm {{.*}}%rsp
; CHECK-NEXT: call void @to_buffered(i32 1)
define void @caller() {
  call void @to_scalar()
  call void @to_buffered(i32 1)
  ret void
}

define void @buffered() {
  %buffer = alloca [64 x i8]
  ret void
}

define void @scalar() {
  ret void
}
