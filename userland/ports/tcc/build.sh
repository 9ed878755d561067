. "$RECIPE/../common.sh"

# It links statically and has no threads. Nor has it -run, which needs memory that is at once
# writable and executable.
cp "$RECIPE/config.h" .
sed -i -E '/^# *define (TCC_IS_NATIVE|CONFIG_TCC_SEMLOCK)$/d' tcc.h
sed -i -e 's/^    s->gnu_ext = 1;/& s->static_link = 1;/' \
    -e 's/"unix", NULL);/& tcc_define_symbol(s, "__riffle__", NULL);/' libtcc.c
# A program keeps its symbols even without -g, for the backtrace of a report.
sed -i 's/^        if ((s1->do_debug && s->sh_type != SHT_RELX) ||$/& s == symtab_section || s == symtab_section->link ||/' tccelf.c
"$CC" -c tcc.c
program tcc.o
other_names tcc cc

library=$PREFIX/root/usr/lib
mkdir -p "$library/tcc"
sed -i 's/^#ifndef __int8_t_defined/#if 0/' include/stddef.h # they belong to <stdint.h>
cp -R include "$library/tcc"
"$CC" -g0 -c lib/libtcc1.c lib/va_list.c lib/alloca86_64.S
ar rcsD "$library/tcc/libtcc1.a" libtcc1.o va_list.o alloca86_64.o

# The start-up code is in libc.a, so these three only have to ask for it.
echo '.globl _start' >start.s
"$CLANG" -c start.s -o "$library/crt1.o"
cp "$library/crt1.o" "$library/crti.o"
cp "$library/crt1.o" "$library/crtn.o"

# Every header of newlib includes this one, and expects what clang predefines about integers.
{
    "$CC" -dM -E -x c /dev/null |
        grep -E '^#define __(U?INT(_LEAST|_FAST|PTR|MAX)?[0-9]+|U?INT(PTR|MAX))_(TYPE|MAX)__'
    cat "$RECIPE/newlib_glue.h"
} >"$library/tcc/include/_newlib_version.h"
