; After placement, a function's prefix data is still found through a pointer to the function.
; RUN: %build_placed %t 1 %s
; RUN: place run %t 1 | FileCheck %s
; CHECK: prefix 2a

target triple = "x86_64-pc-linux-gnu"

@label = private constant [7 x i8] c"prefix\00"
@pointer = internal global ptr @function

define internal void @function() prefix i64 42 {
  ret void
}

define hidden i32 @main() {
  %function = load volatile ptr, ptr @pointer
  %before = getelementptr i64, ptr %function, i64 -1
  %prefix = load volatile i64, ptr %before, align 1
  call void @show(ptr @label, i64 %prefix)
  ret i32 0
}

declare hidden void @show(ptr, i64)
