/* mknod, and the names of descriptors. */
#include "files.h"

#include <dirent.h>
#include <sys/mount.h>
#include <sys/sysmacros.h>

static void check_nodes_here(void)
{
    const dev_t large = makedev(4095, 0xfffff);
    umask(0);
    CHECK_EQUAL(mknod("full", S_IFCHR | 0640, makedev(1, 7)), 0);
    CHECK_EQUAL(mknod("large", S_IFCHR | 0666, large), 0);
    CHECK_EQUAL(mknod("block", S_IFBLK | 0666, makedev(1, 7)), 0);
    CHECK_FAILS(mknod("full", S_IFCHR, 0), EEXIST);
    CHECK_EQUAL(status_of("full").st_mode, S_IFCHR | 0640);
    CHECK_EQUAL(status_of("full").st_size, 0);
    CHECK_EQUAL(status_of("large").st_rdev, large);
    CHECK(S_ISBLK(status_of("block").st_mode) && status_of("block").st_rdev == makedev(1, 7));
    CHECK_FAILS(open("large", O_RDONLY), ENXIO);
    CHECK_FAILS(open("block", O_RDONLY), ENXIO);
    int full = must_open("full", O_RDWR | O_TRUNC);
    CHECK_FAILS(fsync(full), EINVAL);
    CHECK_FAILS(truncate("full", 0), EINVAL);
    CHECK_EQUAL(chmod(".", 0777), 0);
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(open("full", O_RDONLY), EACCES);
        CHECK_FAILS(mknod("mine", S_IFCHR | 0666, makedev(1, 3)), EPERM);
        CHECK_FAILS(mknod("mine", S_IFBLK | 0666, makedev(8, 0)), EPERM);
    }
    CHECK_EQUAL(unlink("full") | unlink("large") | unlink("block"), 0);
    CHECK_FAILS(write(full, "a", 1), ENOSPC);
    CHECK_EQUAL(close(full), 0);
}

TEST(root_makes_nodes_on_the_disk_and_in_memory)
{
    check_nodes_here();
    make_folder("memory");
    CHECK_EQUAL(mount("none", "memory", "tmpfs", 0, NULL) || chdir("memory"), 0);
    check_nodes_here();
    CHECK_EQUAL(chdir("..") || umount("memory"), 0);
}

TEST(only_dev_pts_leads_to_a_slave)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK_EQUAL(unlockpt(master), 0);
    CHECK_EQUAL(mknod("slave", S_IFCHR | 0666, status_of(ptsname(master)).st_rdev), 0);
    CHECK_FAILS(open("slave", O_RDWR | O_NOCTTY), EIO);
}

TEST(only_root_changes_dev)
{
    make_file("/dev/note", "text");
    CHECK_STRING(contents("/dev/note"), "text");
    IN_CHILD {
        become(ALICE);
        CHECK_FAILS(creat("/dev/mine", 0644), EACCES);
        CHECK_FAILS(unlink("/dev/note"), EACCES);
    }
    CHECK_EQUAL(unlink("/dev/note"), 0);
    CHECK_FAILS(rmdir("/dev/pts"), EBUSY);
}

TEST(a_descriptor_has_a_name_while_it_is_open)
{
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    CHECK_EQUAL(dup2(ends[0], 63), 63);
    struct stat by_name;
    struct stat by_descriptor;
    CHECK_EQUAL(stat("/dev/fd/63", &by_name) | fstat(63, &by_descriptor), 0);
    CHECK(S_ISFIFO(by_name.st_mode) && by_name.st_ino == by_descriptor.st_ino);
    CHECK_EQUAL(access("/dev/fd/63", R_OK), 0);
    put(ends[1], "through");
    CHECK_STRING(contents("/dev/fd/63"), "through");
    CHECK_FAILS(open("/dev/fd/63/more", O_RDONLY), ENOTDIR);
    CHECK_FAILS(open("/dev/fd/63", O_RDONLY | O_DIRECTORY), ENOTDIR);
    CHECK_FAILS(access("/dev/fd/063", F_OK), ENOENT);
    CHECK_FAILS(access("/dev/fd/4294967359", F_OK), ENOENT);
    CHECK_EQUAL(close(63), 0);
    CHECK_FAILS(lstat("/dev/fd/63", &by_name), ENOENT);
    CHECK_FAILS(creat("/dev/fd/63", 0644), ENOENT);
    IN_CHILD {
        make_file("input", "four");
        CHECK_EQUAL(dup2(must_open("input", O_RDONLY), STDIN_FILENO), STDIN_FILENO);
        CHECK(stat("/dev/stdin", &by_name) == 0 && by_name.st_size == 4);
    }
}

TEST(a_path_goes_on_through_a_descriptor_of_a_folder)
{
    make_folder("folder");
    CHECK_EQUAL(dup2(must_open("folder", O_RDONLY), 40), 40);
    make_file("/dev/fd/40/new", "text");
    CHECK_STRING(contents("folder/new"), "text");
    CHECK_EQUAL(system("[ \"$(ls /dev/fd/40/; ls /dev/fd/40/)\" = \"$(echo new; echo new)\" ]"), 0);
}

TEST(the_listing_has_the_open_descriptors)
{
    CHECK_EQUAL(dup2(STDIN_FILENO, 1000), 1000);
    bool is_listed[1001] = {false};
    DIR *listing = opendir("/dev/fd");
    CHECK(listing != NULL);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] != '.') {
            is_listed[strtol(entry->d_name, NULL, 10)] = true;
        }
    }
    for (int number = 0; number <= 1000; number++) {
        CHECK_EQUAL(is_listed[number], fcntl(number, F_GETFD) >= 0);
    }
    closedir(listing);
}
