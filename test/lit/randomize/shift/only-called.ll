; A local function that is only called, by call, invoke or musttail, needs no entry.
; RUN: %opt -passes=riffle-shift -riffle-seed=1 -riffle-placed -riffle-stats -S %s 2>&1 | FileCheck %s --implicit-check-not=riffle.entry

; CHECK: riffle-shift: 1 functions that need no entry
define internal void @function() personality ptr @personality {
  call void @function()
  invoke void @function() to label %done unwind label %thrown
done:
  musttail call void @function()
  ret void
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare i32 @personality(...)
