# CPython 3.11, with its own tests. Nothing can be loaded later, so all modules are built in.
# source: python3.11 python3.11_3.11.2.orig.tar.gz 2411c74bda5bbcfcddaf4531f66d1adc73f247f529aee981b029513aefdbf849
# needs: zlib

./configure --prefix=/usr --without-ensurepip MODULE_BUILDTYPE=static
sed '/^\*shared\*/,$d' Modules/Setup.stdlib >Modules/Setup.local
# This tool links every module, but not a function that _testinternalcapi names. It never calls that.
make Programs/_freeze_module LDFLAGS=-Wl,--defsym=_Py_Get_Getpath_CodeObject=abort
make pybuilddir.txt

# `make install` would have the guest byte-compile everything three times. This does it once, not for
# the tests, and for sources with the time that they will have there, RELEASE_TIME.
library=/usr/lib/python3.11
cp "$(cat pybuilddir.txt)"/_sysconfigdata_*.py LICENSE Lib
rm -r Lib/idlelib Lib/tkinter Lib/turtle*
find Lib -name '*.py' -exec touch -d @1700000000 {} +
./python -m compileall -fq -d $library --invalidation-mode timestamp \
    -x '/lib2to3/|/distutils/|/test/(?!support/|libregrtest/|__)' Lib
mkdir -p "$DESTDIR/usr/bin" "$DESTDIR$library/lib-dynload"
cp -R Lib/. "$DESTDIR$library"
for name in python python3 python3.11; do cp python "$DESTDIR/usr/bin/$name"; done
