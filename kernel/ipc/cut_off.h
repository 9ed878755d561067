/*
 * Who may no longer call whom; the manager decides. A component bears the label of the program that
 * it is working for, which travels along with calls, so that a crash can be laid at a user's door.
 */
#ifndef KERNEL_IPC_CUT_OFF_H
#define KERNEL_IPC_CUT_OFF_H

#include "kernel/types.h"

extern uint64_t cut_off_slots; /* of the components that anybody is cut off from */

OFF_THE_FAST_PATH bool cut_off_has(uint32_t label, endpoint_t component);

#endif
