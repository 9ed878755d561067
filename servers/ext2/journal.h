/* The journal, which makes each commit all or nothing. */
#ifndef SERVERS_EXT2_JOURNAL_H
#define SERVERS_EXT2_JOURNAL_H

#include "servers/ext2/inode.h"
#include "servers/ext2/journal_format.h"

/* A position counts the blocks of the journal's file. */
struct journal {
    struct inode file;
    uint32_t first;
    uint32_t end;
    uint32_t start;
    uint32_t sequence;
    bool is_running;
    uint8_t *control; /* room for a superblock, descriptor or commit */
    uint8_t *copy;    /* and for a logged block */
};

extern struct journal journal;

/* journal.c */

/* Reads and checks the journal's superblock. It writes nothing. */
int journal_open(void);

int journal_read(uint32_t position, void *to);

/* Empties the log, which must hold nothing that is still needed, and says whether it is in use. */
int journal_reset(bool is_running);

/* Writes the changed metadata to the log, and then to its own places. */
int journal_commit(void);

/* replay.c */

/* Moves the sequence past all that the log holds; with `applies`, writes that to its places. */
void journal_begin_replay(bool applies);

/* Does one slice of that, and returns FS_BUSY if more remains. */
int journal_replay(void);

#endif
