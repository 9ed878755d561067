/* The end of the system. The disk is left clean, whatever the reason. */
#ifndef PM_SHUTDOWN_H
#define PM_SHUTDOWN_H

/* Writes the disk and turns the machine off. It is a panic if a change can't be written. */
_Noreturn void shutdown_system(void);

/* The same, when the system can't go on without init. The host looks for this line in the log. */
#define shutdown_because(...) (component_log("stopping: " __VA_ARGS__), shutdown_system())

#endif
