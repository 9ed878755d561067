. "$RECIPE/../common.sh"

debian_patches CVE-2023-42364-part1 CVE-2023-42364-part2 CVE-2023-42363
patch -p1 <"$RECIPE/riffle.patch"

# Only what `features` names is on. The network's helpers would be compiled regardless.
sed -i -E '/(inet_common|xconnect|xgethostbyname|herror_msg|getpty)\.o/d' libbb/Kbuild.src
settings=$(sed 's/#.*//' "$RECIPE/features" | tr -s ' ' '\n' | grep . |
    sed -E 's/^/CONFIG_/; /=/!s/$/=y/')
make allnoconfig
echo "$settings" | sed 's/=.*/[ =]/' >replaced
{ grep -v -e CONFIG_SH_IS -e CONFIG_SHELL_ASH -f replaced .config && echo "$settings"; } >wanted
mv wanted .config
yes "" | make oldconfig

# A misspelt feature, or one that needs another, would otherwise be dropped in silence.
if echo "$settings" | grep -vxFf .config; then
    echo "the features above were not turned on"
    exit 1
fi

make -j"$JOBS" CC="$CC" LD="$LLD" cmd_busybox__=true KCONFIG_NOTIMESTAMP=1 \
    busybox_unstripped busybox.links
program applets/built-in.o $(find . -name lib.a | sort)
other_names busybox $(sed 's|.*/||' busybox.links)
