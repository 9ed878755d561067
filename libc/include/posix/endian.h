/* Byte order. */
#ifndef _ENDIAN_H
#define _ENDIAN_H

#include <machine/endian.h>
#include <sys/_stdint.h>

#define __LITTLE_ENDIAN _LITTLE_ENDIAN
#define __BIG_ENDIAN    _BIG_ENDIAN
#define __PDP_ENDIAN    _PDP_ENDIAN
#define __BYTE_ORDER    _BYTE_ORDER

#ifndef BYTE_ORDER
#define LITTLE_ENDIAN _LITTLE_ENDIAN
#define BIG_ENDIAN    _BIG_ENDIAN
#define BYTE_ORDER    _BYTE_ORDER
#endif

#define htobe16(value) __bswap16(value)
#define be16toh(value) __bswap16(value)
#define htole16(value) ((__uint16_t)(value))
#define le16toh(value) ((__uint16_t)(value))

#define htobe32(value) __bswap32(value)
#define be32toh(value) __bswap32(value)
#define htole32(value) ((__uint32_t)(value))
#define le32toh(value) ((__uint32_t)(value))

#define htobe64(value) __bswap64(value)
#define be64toh(value) __bswap64(value)
#define htole64(value) ((__uint64_t)(value))
#define le64toh(value) ((__uint64_t)(value))

#endif
