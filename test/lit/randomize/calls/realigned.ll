; A realigned frame would need rbx, which assembly may claim, so its calls are counted and left.
; RUN: %opt -passes=riffle-calls -riffle-seed=1 -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=rsp

; CHECK: riffle-calls: 1 calls that can't be padded
define void @caller() {
  %line = alloca [64 x i8], align 64
  call void asm sideeffect "cpuid", "~{rax},~{rbx},~{rcx},~{rdx}"()
  call void @callee(ptr %line)
  ret void
}

declare void @callee(ptr)
