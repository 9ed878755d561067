#ifndef REPORT_SORT_H
#define REPORT_SORT_H

#include <stdbool.h>
#include <stddef.h>

typedef bool sort_order(const void *earlier, const void *later);

/*
 * Sorts elements that consist of whole words. Every program links it, so unlike qsort it is small,
 * needs little stack, and can't be replaced by a program's own.
 */
void __sort(void *elements, size_t count, size_t size, sort_order *precedes);

#endif
