/*
 * The windows of a user-mode address space. Whoever fills a window picks random addresses in it,
 * and needs to know nothing about the other windows.
 */
#ifndef RIFFLE_LAYOUT_H
#define RIFFLE_LAYOUT_H

#define PAGE_BYTES      0x1000UL
#define DIRECTORY_BYTES 0x200000UL /* what one directory entry maps */

#define USER_START   0x000000010000UL /* fixed-address executables lie from here to IMAGE_START */
#define IMAGE_START  0x010000000000UL
#define IMAGE_END    0x080000000000UL
#define MMAP_START   0x080000000000UL
#define MMAP_END     0x100000000000UL
#define BULK_START   0x100000000000UL
#define BULK_END     0x140000000000UL
#define LOCALS_START 0x140000000000UL /* follows the stacks' window; see <riffle/tags.h> */
#define LOCALS_END   0x180000000000UL
#define STACK_START  0x180000000000UL
#define STACK_END    0x200000000000UL
#define HEAP_START   0x200000000000UL
#define HEAP_END     0x400000000000UL
#define USER_END     0x400000000000UL

/* A migrating instance reads the old instance's address A at A + VIEW_OFFSET. */
#define VIEW_OFFSET USER_END

#endif
