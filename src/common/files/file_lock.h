/* Advisory locks, by which the programs that use one result file keep out of each other's way. */
#ifndef HT_COMMON_FILES_FILE_LOCK_H
#define HT_COMMON_FILES_FILE_LOCK_H

#include <fcntl.h>
#include <stdbool.h>

/* Each is a lock on one byte. Closing the descriptor, or the end of the process, releases them. */
typedef enum {
    HT_LOCK_LAUNCH, /* for a whole launch: shared under --append */
    HT_LOCK_RUN,    /* the same, held by `halftrip run` from its first launch to its last */
    HT_LOCK_WRITE,  /* for one write */
    HT_LOCK_ORDER   /* shared by readers, and exclusive while lines are moved */
} ht_lock;

/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. False only if another holds it: a file system without locks refuses nobody. */
bool ht_lock_try(int descriptor, ht_lock lock, short type);
void ht_lock_wait(int descriptor, ht_lock lock, short type);

#endif
