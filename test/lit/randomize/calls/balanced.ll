; The stack is lowered just before a call, and raised by the same amount just after it.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -S %s | FileCheck %s

; CHECK: asm sideeffect "sub{{.*}}%rsp", {{.*}}(i64 [[BYTES:.*]])
; CHECK-NEXT: call i32 @callee()
; CHECK-NEXT: asm sideeffect "add{{.*}}%rsp", {{.*}}(i64 [[BYTES]])
define i32 @caller() {
  %result = call i32 @callee()
  ret i32 %result
}

declare i32 @callee()
