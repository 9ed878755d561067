/* atoi and its kin, which stop at the limits of a long, as programs have come to expect. */
#include <stdlib.h>

#define DECIMAL 10

int atoi(const char *text)
{
    return (int)strtol(text, NULL, DECIMAL);
}

long atol(const char *text)
{
    return strtol(text, NULL, DECIMAL);
}

long long atoll(const char *text)
{
    return strtoll(text, NULL, DECIMAL);
}
