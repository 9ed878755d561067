/*
 * The version of all that a linked program relies on: the calls to the kernel and to servers, their
 * numbers and their structs. These are only ever added to, so a system runs the programs of its own
 * version and of every earlier one. A release that adds any raises the version.
 * test/system/process/interface.txt pins them. Assembly includes this file too.
 */
#ifndef INTERFACES_VERSION_H
#define INTERFACES_VERSION_H

#define INTERFACE_VERSION 2

/* The ELF note in which a program states its version, as 64 bits. */
#define INTERFACE_NOTE_OWNER "Riffle OS"
#define INTERFACE_NOTE_TYPE  1

#endif
