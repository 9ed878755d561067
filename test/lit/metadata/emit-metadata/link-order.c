// The metadata is the same in whichever order the files are linked.
// RUN: %compile -c %s -o %t.one && %compile -DOTHER -c %s -o %t.other
// RUN: llvm-link %t.one %t.other | %describe | grep ^@riffle_metadata > %t.forwards
// RUN: llvm-link %t.other %t.one | %describe | grep ^@riffle_metadata > %t.backwards
// RUN: cmp %t.forwards %t.backwards

#ifdef OTHER
struct node { struct node *next; } head;
#else
struct text { int length; char *bytes; } title;
#endif
