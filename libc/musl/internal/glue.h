/* What every file taken from musl expects of musl's private headers. */
#ifndef MUSL_GLUE_H
#define MUSL_GLUE_H

#include <features.h>
#include <sys/_locale.h>

#define hidden __attribute__((visibility("hidden")))

#define ALIAS_OF(old) __attribute__((weak, alias(#old)))
#ifdef WITHOUT_ALIASES
#define weak_alias(old, new)
#else
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `new` is a name that is being declared */
#define weak_alias(old, new) extern __typeof(old) new ALIAS_OF(old)
#endif

#define __clock_gettime clock_gettime
#define __environ       environ
#define __libc_malloc   malloc
#define __strchrnul     strchrnul
#define __tm_gmtoff     tm_gmtoff
#define __tm_zone       tm_zone

#define __futimesat(...)       futimesat(__VA_ARGS__)
#define __block_all_sigs(old)  sigprocmask(SIG_BLOCK, &(sigset_t){~0UL}, old)
#define __restore_sigs(old)    sigprocmask(SIG_SETMASK, old, 0)
#define __munmap(zone, size)   ((void)0) /* a zone's file stays, for the `tm_zone` that points in */
#define __lctrans_cur(message) (message)

/* clang-format off */
#define libc ((struct { int secure; }){issetugid()})
/* clang-format on */

struct crypt_data;
struct in_addr;
struct tm;

int issetugid(void);

char *__crypt_blowfish(const char *, const char *, char *);
char *__crypt_des(const char *, const char *, char *);
char *__crypt_md5(const char *, const char *, char *);
char *__crypt_r(const char *, const char *, struct crypt_data *);
char *__crypt_sha256(const char *, const char *, char *);
char *__crypt_sha512(const char *, const char *, char *);
void __env_rm_add(char *, char *);
void __getopt_msg(const char *, const char *, const char *, __SIZE_TYPE__);
struct tm *__gmtime_r(const long *, struct tm *);
int __inet_aton(const char *, struct in_addr *);
struct tm *__localtime_r(const long *, struct tm *);
const unsigned char *__map_file(const char *, __SIZE_TYPE__ *);
int __putenv(char *, __SIZE_TYPE__, char *);

#endif
