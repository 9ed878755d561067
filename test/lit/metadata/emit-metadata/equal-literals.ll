; Equal strings become one, so that a pointer to either has one counterpart in another build.
; RUN: %describe %s | FileCheck %s
; CHECK: store ptr [[TEXT:@[a-z]+]],
; CHECK-NEXT: store ptr [[TEXT]],

@one = private unnamed_addr constant [5 x i8] c"text\00"
@other = private unnamed_addr constant [5 x i8] c"text\00"

define void @keep(ptr %first, ptr %second) {
  store ptr @one, ptr %first
  store ptr @other, ptr %second
  ret void
}
