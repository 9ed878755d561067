; With -riffle-exceptions, a link keeps the handler around a call into C that may reach a throw.
; DEFINE: %{link} = %link_passes -shared --lto-emit-llvm %t.bc -o %t.linked
; RUN: %opt %s -o %t.bc
; RUN: %{link} -mllvm -riffle-exceptions && llvm-dis %t.linked -o %t.kept
; RUN: %{link} && llvm-dis %t.linked -o %t.dropped
; RUN: %opt -O2 -S %t.kept | FileCheck %s
; RUN: %opt -O2 -S %t.dropped | FileCheck %s --check-prefix=DROPPED

; CHECK: landingpad
; DROPPED: define {{.*}} @catch_it
; DROPPED-NOT: landingpad
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define void @written_in_c(ptr %callback) noinline nounwind {
  call void %callback() nounwind
  ret void
}

define i32 @catch_it(ptr %callback) personality ptr @__gxx_personality_v0 {
  invoke void @written_in_c(ptr %callback) to label %done unwind label %thrown
done:
  ret i32 0
thrown:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

declare i32 @__gxx_personality_v0(...)
