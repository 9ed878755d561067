# CPython 3.11, with its own tests.
# source: python3.11 python3.11_3.11.2.orig.tar.gz 2411c74bda5bbcfcddaf4531f66d1adc73f247f529aee981b029513aefdbf849
# needs: zlib

./configure --prefix=/usr --without-ensurepip MODULE_BUILDTYPE=static
make
make install
