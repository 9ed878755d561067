/* What language.cpp shares with other_file.cpp. Both objects have a copy of all that is inline. */
#ifndef TEST_CXX_SHARED_H
#define TEST_CXX_SHARED_H

struct Failure {
    int code;
};

[[gnu::noinline]] inline int count_or_throw(bool throws)
{
    static int count;
    if (throws) {
        throw Failure{count};
    }
    return ++count;
}

template <typename Item> inline thread_local Item per_thread = 7;

extern int construction_order;
int count_or_throw_elsewhere(bool throws);
int *per_thread_elsewhere();

#endif
