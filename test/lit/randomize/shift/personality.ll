; A personality keeps its name, by which code generation knows it. An aligned function, as each
; member function is, asks for an aligned entry.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-placed -S %s | FileCheck %s

; CHECK: @table = global ptr @riffle.entry.aligned.method
@table = global ptr @method

; CHECK: define internal void @method() align 2 personality ptr @__gxx_personality_v0
define internal void @method() align 2 personality ptr @__gxx_personality_v0 {
  ret void
}

define internal i32 @__gxx_personality_v0(...) {
  ret i32 0
}
