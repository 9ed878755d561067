; In a placed program the padding is left to the placer.
; RUN: %opt -passes=riffle-functions -riffle-seed=1 -riffle-padding=absolute:64:64 -riffle-placed -S %s | FileCheck %s

; CHECK: define void @function() {
define void @function() {
  ret void
}
