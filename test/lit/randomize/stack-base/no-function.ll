; A main that is data can't be given a caller, and is counted.
; RUN: %opt -passes=riffle-stack-base -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s

; CHECK: riffle-stack-base: 1 stack bases not moved, as main is no function
; CHECK: @main = constant
@main = constant [3 x i8] c"1\C0\C3", section ".text"
