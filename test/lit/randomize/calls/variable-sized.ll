; A variable-sized alloca is a buffer, so a call that enters its frame is padded.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -riffle-placed -riffle-stats -disable-output %s 2>&1 | FileCheck %s

; CHECK: riffle-calls: 1 calls padded
define void @caller() {
  call void @callee(i64 9)
  ret void
}

define void @callee(i64 %count) {
  %numbers = alloca i64, i64 %count
  ret void
}
