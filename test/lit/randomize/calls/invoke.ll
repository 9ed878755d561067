; An invoke is padded, and the stack is raised again on both ways out, by that call's own amount.
; RUN: %opt -passes=riffle-calls,verify -riffle-seed=1 -riffle-placed -riffle-pad-every-call -S %s | FileCheck %s

; CHECK-LABEL: define i32 @caller
define i32 @caller(i1 %again) personality ptr @personality {
; CHECK: "subq $0, %rsp"{{.*}}@riffle.number.0)
; CHECK-NEXT: invoke i32 @callee()
; CHECK-NEXT: to label %first unwind label %[[FIRST_PAD:.*]]
  %one = invoke i32 @callee() to label %first unwind label %thrown
; CHECK: first:
; CHECK-NEXT: "addq $0, %rsp"{{.*}}@riffle.number.0)
first:
  br i1 %again, label %second, label %done
; CHECK: "subq $0, %rsp"{{.*}}@riffle.number.1)
; CHECK-NEXT: invoke i32 @callee()
; CHECK-NEXT: to label %[[SECOND_DONE:.*]] unwind label %[[SECOND_PAD:.*]]
second:
  %two = invoke i32 @callee() to label %done unwind label %thrown
; CHECK: [[SECOND_DONE]]:
; CHECK-NEXT: "addq $0, %rsp"{{.*}}@riffle.number.1)
; CHECK-NOT: rsp
; CHECK: ret i32
done:
  %result = phi i32 [ %one, %first ], [ %two, %second ]
  ret i32 %result
; CHECK: [[FIRST_PAD]]:
; CHECK-NEXT: landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: "addq $0, %rsp"{{.*}}@riffle.number.0)
; CHECK: [[SECOND_PAD]]:
; CHECK-NEXT: landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: "addq $0, %rsp"{{.*}}@riffle.number.1)
; CHECK-NOT: rsp
; CHECK: resume
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare i32 @callee()
declare i32 @personality(...)
