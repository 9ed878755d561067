; In a program that can move, no register ever holds the address of a label.
; RUN: %opt -passes=riffle-randomize -riffle-seed=1 -riffle-placed -riffle-movable -S %s | FileCheck %s

; CHECK: .riffle.movable
; CHECK-DAG: @label = global ptr @places.thread
; CHECK-DAG: @places.choose = private constant [5 x ptr] {{.*}} section ".data.rel.ro.riffle.code.places.choose"
@label = global ptr blockaddress(@thread, %next)

; CHECK-DAG: callbr void asm sideeffect "jmpq *$0", "*m,!i"(ptr elementtype(ptr) %target)
define void @thread(ptr %target) {
  indirectbr ptr %target, [label %next]
next:
  ret void
}

; The case that is far from the others stays a comparison.
; CHECK-DAG: callbr void asm sideeffect "jmpq *$0", "*m,!i,!i,!i,!i,!i"
; CHECK-DAG: i8 100, label
; CHECK-DAG: "no-jump-tables"="true"
define i32 @choose(i8 %value) {
start:
  switch i8 %value, label %end [
    i8 -2, label %a
    i8 -1, label %b
    i8 1, label %c
    i8 2, label %d
    i8 100, label %a
  ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
d:
  br label %end
end:
  %result = phi i32 [0, %start], [1, %a], [2, %b], [3, %c], [4, %d]
  ret i32 %result
}

; CHECK-DAG: define ptr @giveAway() {{.*}} section ".riffle.fixed.giveAway"
define ptr @giveAway() {
  br label %here
here:
  ret ptr blockaddress(@giveAway, %here)
}
