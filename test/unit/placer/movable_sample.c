/* The sample program, with what lets its code move: the fuzzer starts from this. */
#include "program_sample.c" /* NOLINT(bugprone-suspicious-include) */

__asm__(".pushsection .riffle.movable, \"\", @progbits\n"
        ".byte 0\n"
        ".section .data.rel.ro.riffle.code.sample, \"aw\", @progbits\n"
        ".quad _start + 1\n"
        ".popsection");
