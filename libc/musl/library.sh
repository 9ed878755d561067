# Builds musl.a from the sources that `families` names, against our headers, which are in $HEADERS.
# $SOURCE_2 holds Debian's patches. Each object has native code and, for --asr, its own bitcode.

tar -xOf "$SOURCE_2" --wildcards 'debian/patches/*icon*.patch' | patch -p1
cat "$RECIPE"/patches/*.patch | patch -p1
cp "$RECIPE"/internal/*.h src/internal
for header in fork_impl.h libc.h pthread_impl.h syscall.h; do
    printf '#include <%s.h>\n' limits pthread stdlib >"src/internal/$header"
done
rm src/network/lookup.h
mkdir absent
: >absent/utmp.h
# It takes the quotient from `fprem1`, which gives none in QEMU 7.2.
rm src/math/x86_64/remquol.c
mkdir objects
top=$PWD

# sources FAMILY
sources() {
    words=$(sed -n "/^$1:/,/^\$/{/^ /p}" "$RECIPE/families" | sed 's/<[^>]*>//g' | tr -s ' ' '\n')
    echo "$words" | sed -n 's|^-\(.*\)|src/\1.c|p' | xargs -I @ sh -c 'ls @' >left-out
    for file in $(echo "$words" | sed -n 's|^[^-].*|src/&.c|p'); do
        special=${file%/*}/x86_64/${file##*/}
        if [ -e "$special" ]; then
            file=$special
        elif [ "$file" = src/fenv/fenv.c ]; then
            file=src/fenv/x86_64/fenv.s
        fi
        echo "$file"
    done | grep -vxFf left-out
}

# compile FAMILY OPTION...
compile() {
    family=$1
    shift
    sources "$family" | sed "s|^|$top/|" | (cd objects && xargs -P "$JOBS" -n 1 \
        "$CLANG" --config="$HEADERS/guest.cfg" --config="$BOUNDS" "-ffile-prefix-map=$top/=musl/" \
        -O2 -gline-tables-only -w -flto -ffat-lto-objects -fno-builtin -fno-strict-aliasing \
        -fvisibility=hidden -D_GNU_SOURCE= -iquote "$top/src/internal" -iquote "$top/arch/x86_64" \
        -iquote "$top/arch/generic" -idirafter "$top/absent" -include glue.h "$@" -c)
}

exact="-frounding-math -ffp-contract=off -include quiet_maths.h"
compile mathematics $exact -DWITHOUT_ALIASES -D__signgam=signgam
compile complex $exact
compile complex-specials $exact $(for name in ccosh cexp csinh ctanh; do echo "-D$name=__special_$name"; done)
compile engines $exact -include engine_glue.h
compile calendar -U_GNU_SOURCE -D_XOPEN_SOURCE=800 -D__map_file=__load_zone_file
compile conversion -Diconv=__convert -Diconv_open=__convert_open -Diconv_close=__convert_close
compile mount-tables -Dsetmntent=__unused_setmntent
compile resolver -include resolver_glue.h -Dres_search=__unused_res_search
compile searching -funwind-tables
for family in formatting random wide-characters patterns odds-and-ends; do
    compile "$family"
done

"$AR" rcsD "$PREFIX/musl.a" objects/*.o
