/* What a component tells the Riffle passes about its types and variables. */
#ifndef RIFFLE_ANNOTATIONS_H
#define RIFFLE_ANNOTATIONS_H

#ifdef __clang__
#define RIFFLE_ANNOTATE(text) __attribute__((annotate("riffle." text)))
#define RIFFLE_TAG(text)      __attribute__((btf_decl_tag("riffle." text)))
#else
#define RIFFLE_ANNOTATE(text)
#define RIFFLE_TAG(text)
#endif

/* `struct RIFFLE_PINNED name {...}`: hardware, a disk or another process relies on this layout. */
#define RIFFLE_PINNED RIFFLE_ANNOTATE("pinned")

/* On a variable or member: it belongs to one instance, and the next starts with its own. */
#define RIFFLE_INSTANCE RIFFLE_TAG("instance")

/* On a variable or member: copy its bytes, although its type could hold a pointer. */
#define RIFFLE_OPAQUE RIFFLE_TAG("opaque")

/* On an integer variable or member: it holds an address, which must be migrated. */
#define RIFFLE_POINTER RIFFLE_TAG("pointer")

#endif
