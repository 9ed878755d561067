; Two edges from one block must give a phi the same value, so they share the local's new address.
; RUN: %opt -passes=riffle-frames -riffle-seed=1 -S %s | FileCheck %s --implicit-check-not=local

; CHECK: phi ptr [ [[ADDRESS:%.*]], %entry ], [ [[ADDRESS]], %entry ]
define void @function(i32 %choice) {
entry:
  %local = alloca i64
  switch i32 %choice, label %join [ i32 1, label %join ]
join:
  %address = phi ptr [ %local, %entry ], [ %local, %entry ]
  store volatile i64 0, ptr %address
  ret void
}
