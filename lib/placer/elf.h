/*
 * The parts of ELF-64 and of the x86-64 psABI that a relocatable file uses. The structs are packed
 * because a file may put them at any offset.
 */
#ifndef LIB_PLACER_ELF_H
#define LIB_PLACER_ELF_H

#include <stdint.h>

/* The magic number, then: 64-bit, little-endian, version 1. */
#define ELF_IDENTITY      "\177ELF\2\1\1"
#define ELF_IDENTITY_SIZE (sizeof ELF_IDENTITY - 1)

#define ET_REL    1
#define EM_X86_64 62

struct __attribute__((packed)) elf_header {
    char identity[16];
    uint16_t type;
    uint16_t machine;
    uint32_t version;
    uint64_t entry;
    uint64_t program_headers;
    uint64_t section_headers;
    uint32_t flags;
    uint16_t header_size;
    uint16_t program_header_size;
    uint16_t program_header_count;
    uint16_t section_header_size;
    uint16_t section_count;
    uint16_t section_names;
};

#define SHT_NULL          0
#define SHT_PROGBITS      1
#define SHT_SYMTAB        2
#define SHT_STRTAB        3
#define SHT_RELA          4
#define SHT_NOTE          7
#define SHT_NOBITS        8
#define SHT_REL           9
#define SHT_INIT_ARRAY    14
#define SHT_FINI_ARRAY    15
#define SHT_PREINIT_ARRAY 16
#define SHT_X86_64_UNWIND 0x70000001

#define SHF_WRITE     0x1
#define SHF_ALLOC     0x2
#define SHF_EXECINSTR 0x4
#define SHF_TLS       0x400

#define SHN_UNDEF     0
#define SHN_LORESERVE 0xff00
#define SHN_ABS       0xfff1

struct __attribute__((packed)) elf_section {
    uint32_t name;
    uint32_t type;
    uint64_t flags;
    uint64_t address;
    uint64_t offset;
    uint64_t size;
    uint32_t link;
    uint32_t info;
    uint64_t alignment;
    uint64_t entry_size;
};

#define STB_LOCAL 0
#define STB_WEAK  2

#define STT_OBJECT    1
#define STT_FUNC      2
#define STT_SECTION   3
#define STT_GNU_IFUNC 10

struct __attribute__((packed)) elf_symbol {
    uint32_t name;
    uint8_t type : 4;
    uint8_t binding : 4;
    uint8_t visibility;
    uint16_t section;
    uint64_t value;
    uint64_t size;
};

#define R_X86_64_NONE          0
#define R_X86_64_64            1
#define R_X86_64_PC32          2
#define R_X86_64_PLT32         4
#define R_X86_64_GOTPCREL      9
#define R_X86_64_32            10
#define R_X86_64_32S           11
#define R_X86_64_DTPOFF64      17
#define R_X86_64_TPOFF64       18
#define R_X86_64_TLSGD         19
#define R_X86_64_TLSLD         20
#define R_X86_64_DTPOFF32      21
#define R_X86_64_GOTTPOFF      22
#define R_X86_64_TPOFF32       23
#define R_X86_64_PC64          24
#define R_X86_64_GOTPCRELX     41
#define R_X86_64_REX_GOTPCRELX 42

struct __attribute__((packed)) elf_relocation {
    uint64_t offset;
    uint32_t type;
    uint32_t symbol;
    int64_t addend;
};

#endif
