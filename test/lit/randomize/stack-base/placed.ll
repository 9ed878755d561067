; A placed program is left as it is, since its loader chooses the base.
; RUN: %opt -passes=riffle-stack-base -riffle-seed=1 -riffle-placed -S %s | FileCheck %s --implicit-check-not=define

; CHECK: define i32 @main()
; CHECK-NEXT: ret i32 0
define i32 @main() {
  ret i32 0
}
