/*
 * What musl's resolver and libc/posix/name_*.c ask of each other. musl asks the name servers and
 * orders the addresses; we read the files. The structs have the members that musl uses.
 */
#ifndef MUSL_LOOKUP_H
#define MUSL_LOOKUP_H

#include <netdb.h>
#include <resolv.h>
#include <stddef.h>

#define MAXADDRS       48 /* of one name */
#define HOST_NAME_SIZE 256

struct address {
    int family;
    unsigned scopeid;
    uint8_t addr[sizeof(struct in6_addr)];
    int sortkey;
};

struct resolvconf {
    struct address ns[MAXNS];
    unsigned nns;
    unsigned attempts;
    unsigned ndots;
    unsigned timeout; /* seconds, for all attempts together */
};

/* These three return how many addresses they found, or an EAI_ error. */
int __lookup_name(struct address *found, char *canonical_name, const char *name, int family,
                  int flags);
int __lookup_ipliteral(struct address *found, const char *name, int family);
int __lookup_in_hosts(struct address *found, char *canonical_name, const char *name, int family);

/* -1 if there is no name server. `search`, which may be NULL, gets the domains to try. */
int __get_resolv_conf(struct resolvconf *settings, char *search, size_t search_size);

/* An answer's size is zero if none came, and may be more than `room`. */
int __res_msend_rc(int count, const unsigned char *const *queries, const int *query_sizes,
                   unsigned char *const *answers, int *answer_sizes, int room,
                   const struct resolvconf *settings);

#endif
