/* Prints our hypervisor leaf's signature and features, and then bit 0 of leaf 7's EDX. */
#include <cpuid.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    unsigned words[4];

    __cpuid_count(0x40000100, 0, words[0], words[1], words[2], words[3]);
    if (memcmp(&words[1], "RiffleRiffle", 3 * sizeof *words) == 0) {
        __cpuid_count(0x40000101, 0, words[0], words[1], words[2], words[3]);
        printf("RiffleRiffle %u", words[0]);
    } else {
        printf("none");
    }
    __cpuid_count(7, 0, words[0], words[1], words[2], words[3]);
    printf(" %u\n", words[3] & 1);
    return 0;
}
