; A function whose code is in another file is neither padded nor counted.
; RUN: %opt -passes=riffle-functions -riffle-seed=1 -riffle-padding=absolute:16:16 -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=prefix

; CHECK: riffle-functions: 1 functions permuted
; CHECK: define void @here() prefix
define void @here() {
  ret void
}

define available_externally void @inline_copy() {
  ret void
}

declare void @declared()
