; In a placed program, a pointer to a function goes to its entry, and a direct call to its body.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-placed -S %s | FileCheck %s --implicit-check-not=prologue

; CHECK: @table = global ptr @riffle.entry.handler
; CHECK: @riffle.entry.handler = hidden alias {{.*}} @handler
@table = global ptr @handler

; CHECK: call void @handler(ptr @riffle.entry.handler)
define internal void @handler(ptr %next) {
  call void @handler(ptr @handler)
  ret void
}
