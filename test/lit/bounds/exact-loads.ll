; Code generation would read 16 bytes for each of these, as their alignment allows.
; RUN: %bound %s | llc -O2 | FileCheck %s

; CHECK-LABEL: pair:
; CHECK: movsd (%rdi)
define <2 x float> @pair(ptr %pointer) {
  %value = load <2 x float>, ptr %pointer, align 16
  ret <2 x float> %value
}

; CHECK-LABEL: three:
; CHECK-NOT: movaps (%rdi)
; CHECK: ret
define <3 x i32> @three(ptr %pointer) {
  %value = load <3 x i32>, ptr %pointer, align 16
  ret <3 x i32> %value
}
