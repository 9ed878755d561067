; An invoke has two ways out, so it is left unpadded, and counted.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=rsp

; CHECK: riffle-calls: 1 calls that can't be padded
; CHECK: invoke void @callee()
define void @caller() personality ptr @personality {
  invoke void @callee() to label %done unwind label %thrown
done:
  ret void
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare void @callee()
declare i32 @personality(...)
