/*
 * The kernel's move of itself. The old layout does everything that can fail, and changes none of
 * its own state, so a failure only has to wipe the other bank. The manager says when, and learns
 * nothing but how it went.
 */
#ifndef KERNEL_MOVE_SELF_H
#define KERNEL_MOVE_SELF_H

/* What the mover does. */
_Noreturn void self_move_work(void);

/* The first that a new placement does, as the mover. */
_Noreturn void self_move_take_over(void);

/* An exception in the kernel. Returns unless it is the mover's, and can be rolled back. */
void self_move_on_crash(void);

/* Comes before the scheduler's tick. */
void self_move_tick(void);

#endif
