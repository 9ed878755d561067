/* The parts of libc++ that rest on the system. */
#include "test/check.h"

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>
#include <latch>
#include <random>
#include <regex>
#include <sstream>
#include <thread>

namespace fs = std::filesystem;

TEST(streams_format_and_parse)
{
    std::stringstream text;
    text << std::hex << 255 << ' ' << std::fixed << std::setprecision(2) << 1.5L << " 1e3";
    CHECK_STRING(text.str().c_str(), "ff 1.50 1e3");
    int whole = 0;
    double half = 0;
    float thousand = 0;
    CHECK(text >> whole >> half >> thousand && whole == 255 && half == 1.5 && thousand == 1000);
    std::cout << "written by cout" << std::endl;
}

static std::string matching(const char *pattern)
{
    std::regex expression(pattern);
    std::string found;
    for (char letter : std::string("a_7 \t\n~\x7f\xe9")) {
        if (std::regex_match(std::string(1, letter), expression)) {
            found += letter;
        }
    }
    return found;
}

TEST(regular_expressions_know_each_class)
{
    CHECK_STRING(matching("[[:blank:]]").c_str(), " \t");
    CHECK_STRING(matching("[[:print:]]").c_str(), "a_7 ~");
    CHECK_STRING(matching("[^[:print:]]").c_str(), "\t\n\x7f\xe9");
    CHECK_STRING(matching("\\w").c_str(), "a_7");
}

TEST(the_file_system)
{
    fs::create_directories("top/inner");
    std::ofstream("top/inner/file") << "some text";
    fs::copy_file("top/inner/file", "top/copy");
    fs::create_symlink("inner/file", "top/link");
    CHECK(fs::canonical("top/link") == fs::current_path() / "top/inner/file");
    CHECK_EQUAL(fs::file_size("top/copy"), 9);
    CHECK_EQUAL(std::distance(fs::recursive_directory_iterator("top"), {}), 4);
    CHECK_EQUAL(fs::remove_all("top"), 5);
    std::error_code found;
    try {
        (void)fs::file_size("top");
    } catch (const fs::filesystem_error &error) {
        found = error.code();
    }
    CHECK(found == std::errc::no_such_file_or_directory);
}

TEST(threads_wait_for_each_other)
{
    std::latch start(2);
    std::mutex lock;
    std::condition_variable changed;
    int stage = 0;
    std::thread other([&] {
        start.arrive_and_wait();
        std::lock_guard held(lock);
        stage = 1;
        changed.notify_one();
    });
    std::unique_lock held(lock);
    CHECK(!changed.wait_for(held, std::chrono::milliseconds(1), [&] { return stage == 1; }));
    start.arrive_and_wait();
    changed.wait(held, [&] { return stage == 1; });
    other.join();
}

TEST(a_future_carries_an_exception_between_threads)
{
    std::future<int> result = std::async(std::launch::async, [] { return std::stoi("none"); });
    bool is_caught = false;
    try {
        result.get();
    } catch (const std::invalid_argument &) {
        is_caught = true;
    }
    CHECK(is_caught);
}

TEST(an_atomic_may_be_large)
{
    struct Triple {
        long first, second, third;
    };
    static std::atomic<Triple> triple{{1, 2, 3}};
    CHECK_EQUAL(triple.exchange({4, 5, 6}).third, 3);
    CHECK_EQUAL(triple.load().first, 4);
}

TEST(the_random_device_varies)
{
    std::random_device device;
    unsigned first = device();
    CHECK(device() != first || device() != first || device() != first);
}
