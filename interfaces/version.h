/*
 * The version of all that a linked program or a component relies on: the calls to the kernel and to
 * servers, their numbers and their structs. These change freely, and a system refuses whatever has
 * another version than its own. So each release has its own. Assembly includes this file too.
 */
#ifndef INTERFACES_VERSION_H
#define INTERFACES_VERSION_H

#define INTERFACE_VERSION 2

/* The ELF note in which a program states its version, as 64 bits. */
#define INTERFACE_NOTE_OWNER "Riffle OS"
#define INTERFACE_NOTE_TYPE  1
#define INTERFACE_NOTE_BYTES 32

/* Two more like it follow, about a linked program's table of globals; see <riffle/tags.h>. */
#define GLOBALS_ADDRESS_NOTE_TYPE 0x4701 /* some readers take a small number for GNU's */
#define GLOBALS_SIZE_NOTE_TYPE    0x4702

/* The error with which exec refuses a program. It is the first number that newlib leaves to us. */
#define EREBUILD 2000

#endif
