; An offset is a weak symbol with no alignment, so LLVM takes it neither for nonzero nor for even.
; RUN: %opt -passes='riffle-frames,function(instcombine)' -riffle-seed=1 -riffle-placed -S %s | FileCheck %s

; CHECK: @riffle.number.0 = extern_weak hidden constant [0 x i8], !absolute_symbol
; CHECK-LABEL: @is_odd
; CHECK-NOT: ret i64 {{[01]}}
; CHECK: ret i64 %
define i64 @is_odd() {
  %byte = alloca i8
  %address = ptrtoint ptr %byte to i64
  %bit = and i64 %address, 1
  ret i64 %bit
}
