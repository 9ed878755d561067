/*
 * What the passes would make of a variable that holds two `struct outer`, of which the second has a
 * pointer to the first one's `count`:
 *
 *     struct inner { short low; long high; };
 *     struct outer { long kept; int count; struct inner inner; void *pointer; };
 */
#define NUMBERS_TYPE 0x80726966
#define SUM          4
#define MEMBER       5
#define STRUCT       6
#define DATA         8

    .section .riffle.numbers, "", @NUMBERS_TYPE
    .balign 4
    .long STRUCT, 0, 0, 0, 2, 24  /* 0: inner */
    .long MEMBER, 0, 0, 2, 0, 2   /* 1: low */
    .long MEMBER, 0, 8, 8, 0, 8   /* 2: high */
    .long STRUCT, 0, 8, 0, 3, 56  /* 3: outer, whose first member stays */
    .long MEMBER, 0, 8, 4, 0, 4   /* 4: count */
    .long MEMBER, 0, 16, 8, 0, 24 /* 5: inner */
    .long MEMBER, 0, 40, 8, 0, 8  /* 6: pointer */
    .long DATA, 0, 16, 64, 2, 0   /* 7 */
    .long DATA, 1, 0, 64, 2, 3    /* 8 */
    .long SUM, 0, 5, 2, 0, 0      /* 9: inner.high */

    .section .data.pair, "aw"
    .balign 8
    .globl pair, riffle.data.7
    .weak riffle.part.4.0
    .type pair, @object
    .size pair, 128
pair:
riffle.data.7:
riffle.part.4.0:
    .quad 100, 101, 102, 103, 0, 0, 0, 0
    .quad 200, 201, 202, 203, 0, riffle.part.4.0, 0, 0

    .section .rodata.offsets, "a"
    .balign 8
    .globl offsets
    .type offsets, @object
offsets:
    .quad riffle.number.1, riffle.number.2, riffle.number.4, riffle.number.5, riffle.number.6
    .quad riffle.number.9

    .text
    .globl _start
    .type _start, @function
_start:
    ret
