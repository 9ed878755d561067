; A padded variable stays in its address space.
; RUN: %opt -passes=riffle-globals -riffle-seed=1 -riffle-padding=absolute:8:8 -S %s | FileCheck %s

; CHECK: @per_cpu = addrspace(256) global {{.*}}[8 x i8]
@per_cpu = addrspace(256) global i64 1

; CHECK: load i64, ptr addrspace(256) @per_cpu
define i64 @read() {
  %value = load i64, ptr addrspace(256) @per_cpu
  ret i64 %value
}
