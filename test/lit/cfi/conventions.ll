; The checks change r10, so an indirect call that passes or keeps something there is refused.
; RUN: for option in -riffle-call-targets -riffle-shadow-stack; do \
; RUN:     for call in 'preserve_mostcc void %%f()' 'preserve_allcc void %%f()' 'void %%f(ptr nest %%f)'; do \
; RUN:         sed "s/^  call .*/  call $call/" %s | not %opt -passes=riffle-cfi $option -disable-output 2>&1 \
; RUN:             | FileCheck %s || exit; done; \
; RUN:     %opt -passes=riffle-cfi $option -disable-output %s || exit; done
; CHECK: an indirect call in 'caller' can't be guarded

define void @caller(ptr %f) {
  call void %f()
  ret void
}
