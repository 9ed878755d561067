. "$RECIPE/../common.sh"

patch -p1 <"$RECIPE/riffle.patch"

# These would be compiled although no applet needs them.
sed -i -E '/(inet_common|xconnect|xgethostbyname|herror_msg|getpty)\.o/d' libbb/Kbuild.src

# Only what `features` names is on.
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
program applets/applets.o $(find . -name lib.a | sort)
other_names busybox $(sed 's|.*/||' busybox.links)

mkdir "$PREFIX/tests"
cp -R .config testsuite "$PREFIX/tests"
