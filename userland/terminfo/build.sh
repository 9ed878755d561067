# Compiles the entries that `terminals` lists, with their extensions, which tmux reads.
share="$PREFIX/root/usr/share"
mkdir -p "$share/terminfo"

# Backspace sends DEL in today's xterm and its imitators, as the default erase key expects.
sed '/^xterm+kbs|/{n;s/kbs=^H/kbs=^?/;}' misc/terminfo.src >terminfo.src
tic -x -e "$(paste -s -d , "$RECIPE/terminals")" -o "$share/terminfo" terminfo.src

# Some entries name these files.
cp -R misc/tabset "$share/tabset"

# tic passes over a name that it doesn't find.
while read -r name; do
    ls "$share"/terminfo/?/"$name"
done <"$RECIPE/terminals"
