# ninja.
# source: ninja-build ninja-build_1.11.1.orig.tar.gz 31747ae633213f1eda3842686f83c2aa1412e0f5691d1c14dbbcc67fe7400cea

cmake -B out -DCMAKE_INSTALL_PREFIX=/usr -DBUILD_TESTING=OFF
make -C out install
