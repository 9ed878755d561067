/* The functions behind the macros of <netinet/in.h>. */
#include <netinet/in.h>

uint32_t(htonl)(uint32_t value)
{
    return htonl(value);
}

uint16_t(htons)(uint16_t value)
{
    return htons(value);
}

uint32_t(ntohl)(uint32_t value)
{
    return ntohl(value);
}

uint16_t(ntohs)(uint16_t value)
{
    return ntohs(value);
}
