; A pointer to main is still what other files know as main, and a weak main can still be replaced.
; RUN: %opt -passes=riffle-stack-base -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s

; CHECK: riffle-stack-base: 1 stack bases moved
; CHECK: @pointer = global ptr @main{{$}}
; CHECK: define weak hidden i32 @main()
@pointer = global ptr @main

define weak hidden i32 @main() {
  ret i32 0
}
