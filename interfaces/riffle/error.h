/* The errors that the kernel returns, negated. The numbers are those of the C library. */
#ifndef RIFFLE_ERROR_H
#define RIFFLE_ERROR_H

#define EPERM      1
#define ENOENT     2
#define ESRCH      3
#define EINTR      4
#define EIO        5
#define ENOEXEC    8
#define EAGAIN     11
#define ENOMEM     12
#define EACCES     13
#define EFAULT     14
#define EBUSY      16
#define EEXIST     17
#define EINVAL     22
#define ENOSPC     28
#define EDEADLK    45
#define ENOSYS     88
#define ETIMEDOUT  116
#define EOWNERDEAD 142

#endif
