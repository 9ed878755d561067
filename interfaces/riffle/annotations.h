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

/*
 * `struct RIFFLE_BULK name {...}`: it lies in bulk memory, which a move doesn't convert. So its
 * layout is drawn when the component starts, and moves keep it. Mark the structs inside it too.
 */
#define RIFFLE_BULK RIFFLE_ANNOTATE("bulk")

/*
 * On a variable or member: it belongs to one instance, and the next starts with its own. On a
 * function: so does whatever it allocates.
 */
#define RIFFLE_INSTANCE RIFFLE_TAG("instance")

/* On a variable or member: copy its bytes, although its type could hold a pointer. */
#define RIFFLE_OPAQUE RIFFLE_TAG("opaque")

/* On an integer variable or member: it holds an address, which must be migrated. */
#define RIFFLE_POINTER RIFFLE_TAG("pointer")

/*
 * On each member of a union inside a struct: it is the live one while that struct's member
 * `selector` equals `value`, an enumerator or a number. Repeat it for more values.
 */
#define RIFFLE_WHEN(selector, value) RIFFLE_TAG("when " #selector " " RIFFLE_QUOTE(value))
#define RIFFLE_QUOTE(text)           #text

/* On a function's prototype: it returns what malloc gave it, and each caller supplies the type. */
#define RIFFLE_ALLOCATOR RIFFLE_ANNOTATE("allocator")

#endif
