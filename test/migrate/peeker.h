/* What the peeker answers. Each tries to read what it shouldn't, and returns 1 if it could. */
#ifndef TEST_MIGRATE_PEEKER_H
#define TEST_MIGRATE_PEEKER_H

enum peek {
    PEEK_CODE = 1,
    PEEK_METADATA, /* after asking the kernel to open it */
    PEEK_BY_COPY,  /* has the kernel copy code into the caller's buffer */
    PEEK_BY_INSPECTION,
    PEEK_WITH_KEYS_OFF,
    PEEK_AT_NEXT_MOVE, /* its successor is to read this instance's code */
};

#endif
