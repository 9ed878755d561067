. "$RECIPE/../common.sh"

cd src
cp "$RECIPE/config.h" .
mv bltin/* .
sed -i 's,"\.\./,",' bltin.h
options="-include config.h -DBSD -DSHELL -I."

# Its generators run on the host. Signals have the numbers that they have there.
sh mktokens
for generator in mkinit mknodes mksignames mksyntax; do
    cc -w -DBSD -DSHELL $generator.c -o $generator
    rm $generator.c
done
./mkinit ./*.c
./mknodes nodetypes nodes.c.pat
./mksignames
./mksyntax
"$CC" $options -E -x c builtins.def.in -o builtins.def
sh mkbuiltins builtins.def

program_from_folder $options
other_names dash sh
