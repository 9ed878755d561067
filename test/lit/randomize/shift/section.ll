; A function in a section of its own choosing gets no entry, and is counted.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-placed -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=riffle.entry

; CHECK: riffle-shift: 1 functions not shifted, as they name their section
define void @function() section "boot" {
  ret void
}
