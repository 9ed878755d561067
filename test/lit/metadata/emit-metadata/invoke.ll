; A function that is only invoked is not listed, and one that is handed to an invoke is.
; RUN: %describe %s | grep ^@riffle_metadata | FileCheck %s --implicit-check-not=@register
; CHECK: ptr @handler to

define void @caller() personality ptr null {
  invoke void @register(ptr @handler) to label %done unwind label %thrown
done:
  ret void
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare void @register(ptr)
declare void @handler()
