; In a placed program, buffers are set apart but the padding is left to the placer.
; RUN: %opt -passes=riffle-globals -riffle-seed=1 -riffle-padding=absolute:64:64 -riffle-placed -S %s | FileCheck %s

; CHECK: @number = global i64 1{{$}}
; CHECK: @buffer = global [4 x i8] c"text", section ".data.riffle.buffer.buffer"
@buffer = global [4 x i8] c"text"
@number = global i64 1
