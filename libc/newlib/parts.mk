# The parts of newlib that Riffle uses. Read after newlib's own Makefile, which has the rules.
# The rest is replaced: by the families in ../musl/families, or by our own folders.

# Its sources see its headers whole, with all that the public ones leave out.
CC += -isystem targ-include -isystem $(srcdir)/libc/include

objects = $(foreach name,$(2),libc/$(1)/libc_a-$(name).o)
all_but = $(filter-out $(call objects,$(1),$(2)),$(filter libc/$(1)/%,$(libc_a_OBJECTS)))

STREAMS := $(call objects,stdio, \
    clearerr clearerr_u fclose fcloseall fdopen feof feof_u ferror ferror_u fflush fflush_u \
    fgetpos fgets fgets_u fileno fileno_u flags fopen fpurge fputs fputs_u fread fread_u fseek \
    fseeko fsetlocking fsetpos ftell ftello funopen fvwrite fwide fwrite fwrite_u gets getw \
    makebuf perror puts putw refill rewind rget setbuf setbuffer setlinebuf setvbuf stdio \
    stdio_ext ungetc wbuf wsetup)

STRINGS := $(filter-out $(call objects,string,wc% wmem%), \
    $(call all_but,string,memcmp memcpy memmove memset strcmp strlen strsignal u_strerr)) \
    $(call objects,string,wcslcat wcslcpy wmempcpy) \
    $(call all_but,ctype,categories jp2uc isw% tow% wc%)

THE_REST := \
    $(call objects,stdlib,_Exit __atexit __call_atexit a64l abs arc4random_uniform assert atexit \
        cxa_atexit cxa_finalize div imaxabs imaxdiv l64a labs ldiv llabs lldiv on_exit quick_exit) \
    $(call objects,search,bsearch qsort qsort_r) $(call all_but,ssp,stack_protector) \
    $(call objects,reent,impure reent) $(call objects,signal,psignal sig2str) \
    $(call objects,posix,sleep usleep) $(call objects,errno,errno) $(call objects,misc,ffs) \
    $(call objects,unix,basename)

# No state, and so nothing to migrate.
FOR_COMPONENTS := \
    $(call objects,string,explicit_bzero memchr memmem memrchr stpcpy strcat strchr strchrnul \
        strcpy strcspn strlcat strlcpy strncat strncmp strncpy strnlen strpbrk strrchr strsep \
        strspn strstr strtok_r timingsafe_bcmp) \
    $(call objects,ctype,ctype_) $(call objects,search,bsearch qsort) \
    $(call objects,stdlib,abs labs)

# The smaller forms read a byte at a time. The others read past the end, which exact bounds catch.
AM_CFLAGS_libc_string = -DPREFER_SIZE_OVER_SPEED

AM_CFLAGS_libc_stdio_fopen.c = -include fcntl.h

program.a: $(STREAMS) $(STRINGS) $(THE_REST)
component.a: $(FOR_COMPONENTS)
program.a component.a: plain_malloc.o
	$(AR) qcsD $@ $^
	rm $^

# A C++ exception may pass through these, from the function that they call.
program.a: AM_CFLAGS_libc_search = -funwind-tables

plain_malloc.o: stmp-targ-include
	$(CC) $(CFLAGS) -include "$$RECIPE/plain_malloc.h" -c $(srcdir)/libc/stdlib/_mallocr.c -o $@
