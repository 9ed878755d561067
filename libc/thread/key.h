#ifndef THREAD_KEY_H
#define THREAD_KEY_H

/* For a thread that is ending: runs the destructors of its values. */
void __key_end_values(void);

#endif
