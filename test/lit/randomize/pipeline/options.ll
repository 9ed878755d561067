; A bad option is an error that names it.
; RUN: not %opt -passes=riffle-functions -disable-output %s 2>&1 | FileCheck %s --check-prefix=SEED
; RUN: not %opt -passes=riffle-randomize -riffle-seed=1 -riffle-padding=relative:9:3 -disable-output %s 2>&1 | FileCheck %s --check-prefix=PADDING
; RUN: not %opt -passes=riffle-randomize -riffle-seed=1 -riffle-without=frame -disable-output %s 2>&1 | FileCheck %s --check-prefix=WITHOUT
; RUN: not %opt -passes=riffle-calls -riffle-seed=1 -riffle-call-cycle=3 -disable-output %s 2>&1 | FileCheck %s --check-prefix=CYCLE

; SEED: need -riffle-seed
; PADDING: -riffle-padding=relative:9:3: expected relative:MIN:MAX
; WITHOUT: there is no transformation 'frame'
; CYCLE: -riffle-call-cycle must be 1, 2, 4, 8 or 16
