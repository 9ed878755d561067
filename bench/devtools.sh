# A programmer's round over two real source trees: copy, compile, find, grep and delete.
set -e
mkdir work
cp -r lua-sources include work
make -s -C work/lua-sources
test -s work/lua-sources/lua # its bytes depend on how the C library was built
cat work/lua-sources/*.o | cksum
find work -name '*.h' -size +8k | wc -l
grep -rl uint64_t work/include | wc -l
rm -r work
