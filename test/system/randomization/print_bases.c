/* Prints where this process's heap, first mapping and stack are. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(void)
{
    void *object = malloc(1);
    void *mapping = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    printf("%p %p %p\n", object, mapping, __builtin_frame_address(0));
    free(object);
    return mapping == MAP_FAILED;
}
