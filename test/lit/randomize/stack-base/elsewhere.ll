; A file that only refers to main is left as it is.
; RUN: %opt -passes=riffle-stack-base -riffle-seed=1 -S %s | FileCheck %s --implicit-check-not=define

; CHECK: declare i32 @main()
declare i32 @main()

; CHECK: define void @start()
; CHECK-NEXT: call i32 @main()
define void @start() {
  call i32 @main()
  ret void
}
