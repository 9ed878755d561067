/* Heapsort. */
#include "libc/report/sort.h"

#include <stdint.h>

struct array {
    uint64_t *words;
    size_t element_words;
    sort_order *precedes;
};

static uint64_t *element(const struct array *array, size_t index)
{
    return array->words + (index * array->element_words);
}

static void swap(const struct array *array, size_t first, size_t second)
{
    uint64_t *one = element(array, first);
    uint64_t *other = element(array, second);
    for (size_t index = 0; index < array->element_words; index++) {
        uint64_t word = one[index];
        one[index] = other[index];
        other[index] = word;
    }
}

static void sink(const struct array *array, size_t parent, size_t count)
{
    for (size_t child; (child = (2 * parent) + 1) < count; parent = child) {
        child +=
            child + 1 < count && array->precedes(element(array, child), element(array, child + 1));
        if (!array->precedes(element(array, parent), element(array, child))) {
            return;
        }
        swap(array, parent, child);
    }
}

void __sort(void *elements, size_t count, size_t size, sort_order *precedes)
{
    const struct array array = {
        .words = elements, .element_words = size / sizeof(uint64_t), .precedes = precedes};
    for (size_t index = count / 2; index > 0; index--) {
        sink(&array, index - 1, count);
    }
    for (; count > 1; count--) {
        swap(&array, 0, count - 1);
        sink(&array, 0, count - 1);
    }
}
