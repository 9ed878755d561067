# Builds the third-party part of libc. $SOURCE_1 is newlib, $SOURCE_2 is musl, $SOURCE_3 holds
# Debian's patches to newlib, and $HEADERS is the result of headers.sh.
#
#   newlib.a      for programs. Each object holds native code and, for --asr, its own bitcode
#   component.a   bitcode of the plain allocator and the stateless routines, in general registers

tar -xOf "$SOURCE_3" debian/patches/mallocr-CVE-2021-3420.patch | patch -p1
mkdir musl program component
tar -xf "$SOURCE_2" -C musl --strip-components=1
top=$PWD

# A wide character is Unicode here, as under Cygwin, and a byte's is never negative.
sed -i 's/^#ifdef __CYGWIN__/#if 1/' newlib/libc/ctype/local.h
sed -i 's/(wchar_t) \*s;/(unsigned char) *s;/' newlib/libc/stdlib/mbtowc.c

# The words that users know these errors by.
sed -i -e 's/"Not owner"/"Operation not permitted"/' \
    -e 's/"No more processes"/"Resource temporarily unavailable"/' \
    -e 's/"Not enough space"/"Cannot allocate memory"/' \
    -e 's/"Not a character device"/"Inappropriate ioctl for device"/' \
    -e 's/"File descriptor value too large"/"Too many open files"/' \
    -e 's/"Bad file number"/"Bad file descriptor"/' \
    -e 's/"File or path name too long"/"File name too long"/' newlib/libc/string/strerror.c

# For numbered arguments. On x86-64 a va_list is an array, so a parameter is already its address.
sed -i 's/&ap, &numargs/(va_list *) ap, \&numargs/' newlib/libc/stdio/vf*.c

common="-O2 -gline-tables-only -w -flto -fno-builtin -fno-strict-aliasing -fvisibility=hidden"
newlib="-D_COMPILING_NEWLIB -DMISSING_SYSCALL_NAMES -DMALLOC_PROVIDED -DSIGNAL_PROVIDED
    -DHAVE_FCNTL -DHAVE_NANOSLEEP -Wno-implicit-function-declaration -I$top/newlib/libc/time"

# compile FOLDER OPTION... <FILES
compile() {
    folder=$1
    shift
    sed "s|^|$top/|" | (cd "$folder" && xargs -P "$JOBS" -n 1 \
        "$CLANG" --config="$HEADERS/guest.cfg" "-ffile-prefix-map=$top/=" $common "$@" -c)
}

for_programs() {
    compile program -ffat-lto-objects "$@"
}

# all_but FOLDER PATTERN...: a folder's sources, less those that are replaced or absent.
all_but() {
    folder=newlib/$1
    shift
    ls "$folder"/*.c | grep -Ev "/($(echo "$@" | tr ' ' '|'))\.c$"
}

# only FOLDER NAME...
only() {
    folder=$1
    shift
    printf "$folder/%s.c\n" "$@"
}

# variant NAME SOURCE MACRO...: newlib makes several objects from one source.
variant() {
    file=newlib/libc/$1.c
    source=$2
    shift 2
    printf '#define %s\n' "$@" >"$file"
    echo "#include \"$source.c\"" >>"$file"
}

variant stdio/vfiprintf vfprintf INTEGER_ONLY
variant stdio/svfprintf vfprintf STRING_ONLY
variant stdio/svfiprintf vfprintf INTEGER_ONLY STRING_ONLY
variant stdio/svfwprintf vfwprintf STRING_ONLY
variant stdio/vfiscanf vfscanf INTEGER_ONLY
variant stdio/svfscanf vfscanf STRING_ONLY
variant stdio/svfiscanf vfscanf INTEGER_ONLY STRING_ONLY
variant stdio/svfwscanf vfwscanf STRING_ONLY
variant stdlib/ldtoa_extended ldtoa "_ldtoa_r __ldtoa_extended"

{
    all_but libc/ctype categories jp2uc
    all_but libc/locale lctype
    all_but libc/reent '.*64r' getreent execr mkdirr renamer sbrkr timesr
    all_but libc/search hash 'hash_(bigkey|buf|log2|page)' ndbm
    all_but libc/ssp gets_chk stack_protector
    all_but libc/stdlib abort aligned_alloc arc4random calloc dtoastub environ eprintf getopt \
        ldtoa malign '(nano-)?mallocr?' mlock msize mstats mtrim 'putenv.*' realloc reallocarray \
        sb_charsets 'setenv.*' system valloc mbstowcs wcstombs
    all_but libc/time clock
    only newlib/libc errno/errno misc/ffs posix/popen posix/sleep posix/usleep \
        signal/psignal unix/basename
} | for_programs $newlib

# Without this macro they mishandle wide strings, even in the C locale.
{
    all_but libc/stdio 'nano-.*' mktemp remove rename tmpfile
    only newlib/libc/stdlib mbstowcs wcstombs
} | for_programs -D_MB_CAPABLE $newlib

# The names that end in `l` are for long double, which newlib has only where it is a double.
{
    all_but libm/common '[^s_][^_]*l' 's[ci][^_]*l' isgreater
    all_but libm/complex '.*l'
    all_but libm/math el_hypot
    only newlib/libm complex/creal fenv/fe_dfl_env machine/x86_64/fenv
} | for_programs -D__OBSOLETE_MATH=0 "-I$top/newlib/libm/common" $newlib

# The smaller forms read a byte at a time. The others read past the end, which exact bounds catch.
exact="-DPREFER_SIZE_OVER_SPEED"
all_but libc/string memcmp memcpy memmove memset strcmp strlen strsep strsignal |
    for_programs $newlib $exact

{
    only newlib/libc/string explicit_bzero memchr memmem memrchr stpcpy strcat strchr strchrnul \
        strcpy strcspn strlcat strlcpy strncat strncmp strncpy strnlen strpbrk strrchr \
        strspn strstr strtok_r timingsafe_bcmp
    only newlib/libc ctype/ctype_ search/bsearch search/qsort stdlib/abs stdlib/labs
} | compile component -mgeneral-regs-only $newlib $exact

only newlib/libc/stdlib mallocr | for_programs -include "$RECIPE/plain_malloc.h"
only newlib/libc/stdlib mallocr |
    compile component -mgeneral-regs-only -include "$RECIPE/plain_malloc.h"

# musl's, where newlib has none or strays from POSIX: its patterns lack character classes and the
# usual escapes, its putenv copies, its strsep drops an empty last field, its dirname leaves
# slashes at the end, and its execl overruns an array.
mkdir musl/glue
sed -i 's/sigdelset(&mask, sig);/if (sigdelset(\&mask, sig) < 0) return -1;/' musl/src/signal/sigpause.c
for header in locale_impl.h stdio_impl.h pthread.h; do
    echo '#include <stdio.h>' >"musl/glue/$header"
done
only musl/src regex/regcomp regex/regerror regex/regexec regex/tre-mem regex/fnmatch regex/glob \
    misc/getopt misc/getopt_long misc/nftw misc/realpath legacy/err legacy/ftw \
    env/clearenv env/putenv env/setenv env/unsetenv dirent/alphasort dirent/scandir \
    dirent/versionsort misc/dirname process/execl process/execle process/execlp process/execv \
    signal/sighold signal/sigignore signal/sigpause signal/sigrelse signal/sigset \
    network/inet_addr network/inet_aton network/inet_ntoa network/inet_ntop network/inet_pton \
    network/in6addr_any network/in6addr_loopback network/gai_strerror network/herror \
    network/hstrerror string/strsep string/strsignal \
    termios/cfgetospeed termios/cfmakeraw termios/cfsetospeed |
    for_programs -D_GNU_SOURCE= -include "$RECIPE/musl_glue.h" "-I$top/musl/glue"
only musl/src string/strsep | compile component -mgeneral-regs-only

"$AR" rcsD "$PREFIX/newlib.a" program/*.o
"$AR" rcsD "$PREFIX/component.a" component/*.o
