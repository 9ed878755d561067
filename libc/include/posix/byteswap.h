/* Reversing the bytes of an integer. */
#ifndef _BYTESWAP_H
#define _BYTESWAP_H

#include <machine/endian.h>

#define bswap_16(value) __bswap16(value)
#define bswap_32(value) __bswap32(value)
#define bswap_64(value) __bswap64(value)

#endif
