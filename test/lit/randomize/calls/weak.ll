; In one file of several, a weak callee may be replaced by one that has a buffer, so it is padded.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -S %s | FileCheck %s

; CHECK-LABEL: @caller
; CHECK-NEXT: call void @final()
; CHECK-NEXT: asm {{.*}}%rsp
; CHECK-NEXT: call void @replaceable()
define void @caller() {
  call void @final()
  call void @replaceable()
  ret void
}

define void @final() {
  ret void
}

define weak void @replaceable() {
  ret void
}
