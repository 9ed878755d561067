; Intrinsics and inline assembly enter no frame, so they are not padded even when every call is.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -riffle-pad-every-call -S %s | FileCheck %s

; CHECK-LABEL: @caller
; CHECK-NEXT: call void @llvm.debugtrap()
; CHECK-NEXT: call void asm sideeffect "pause"
; CHECK-NEXT: ret void
define void @caller() {
  call void @llvm.debugtrap()
  call void asm sideeffect "pause", ""()
  ret void
}
