/*
 * What users mean to the servers. The kernel knows of none: pm turns a program's effective user
 * into a standing, and leaves the ID in its label for other servers to read.
 */
#ifndef RIFFLE_USERS_H
#define RIFFLE_USERS_H

#include <riffle/kernel.h>
#include <stdbool.h>

#define ROOT_USER 0

static inline enum frame_pool pool_of_user(uint32_t user)
{
    return user == ROOT_USER ? POOL_FAVOURED : POOL_ORDINARY;
}

static inline struct standing standing_of_user(uint32_t user)
{
    bool is_root = user == ROOT_USER;

    return (struct standing){.scheduling_class = is_root ? CLASS_FAVOURED : CLASS_ORDINARY,
                             .pool = pool_of_user(user),
                             .rights = is_root ? RIGHT_LOG : 0,
                             .label = user};
}

static inline bool is_roots_program(endpoint_t process)
{
    struct process_info info;

    return kernel_process_info(process, &info) == 0 && !info.is_component &&
           info.label == ROOT_USER;
}

#endif
