; Nothing may follow a musttail call, so it is left unpadded, and counted.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=rsp

; CHECK: riffle-calls: 1 calls that can't be padded
; CHECK: musttail call i32 @callee
; CHECK-NEXT: ret i32
define i32 @caller(i32 %value) {
  %result = musttail call i32 @callee(i32 %value)
  ret i32 %result
}

declare i32 @callee(i32)
