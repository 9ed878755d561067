; In a whole program, only a call that may enter a frame with a buffer is padded, unless all are.
; RUN: %opt -passes=riffle-calls,verify -riffle-seed=1 -riffle-placed -riffle-stats -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes=riffle-calls,verify -riffle-seed=1 -riffle-placed -riffle-stats -riffle-pad-every-call -disable-output %s 2>&1 | FileCheck %s --check-prefix=EVERY

; CHECK-DAG: 3 calls skipped
; CHECK-DAG: 2 calls padded
; EVERY-DAG: 4 calls padded
; EVERY-DAG: 1 calls that can't be padded

@pointer = global ptr @buffered

declare i32 @setjmp(ptr) returns_twice

define void @buffered() {
  %buffer = alloca [64 x i8]
  ret void
}

define void @scalar() {
  %number = alloca i64
  ret void
}

define void @caller(ptr %unknown) {
  call void @buffered()
  call void @scalar()
  call void %unknown()
  call void %unknown(i32 1)
  call i32 @setjmp(ptr null)
  ret void
}
