/*
 * The table that an indirect call is checked against (docs/control-flow.md): one for each type of
 * call, in a read-only section of its own. The compiler lists the functions. Their addresses come
 * with each placement, so it is the placer that hashes them into the buckets.
 *
 *     word 0    the address of the first bucket
 *     word 1    the number of functions
 *     then      the buckets: a power of two, and at least two
 *     then      the functions as the compiler lists them. Once hashed, room for probes that run on
 *     last      zero
 *
 * A search starts at the pointer's bucket, and goes up until it finds the pointer or a zero.
 */
#ifndef RIFFLE_CALL_TARGETS_H
#define RIFFLE_CALL_TARGETS_H

#define CALL_TARGETS_SECTION_PREFIX ".data.rel.ro.riffle.targets."
#define CALL_TARGETS_COUNT_WORD     1
#define CALL_TARGETS_HEADER_WORDS   2

/* A pointer's bucket is the top bits of its low 32 times this, modulo 2^32. */
#define CALL_TARGETS_MULTIPLIER 0x61c88647U

#endif
