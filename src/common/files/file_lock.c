#include "common/files/file_lock.h"

#include <errno.h>

/* Locks of an open file description reach other hosts on NFS and Lustre, and survive closing another descriptor. */
static int request(int descriptor, int command, ht_lock lock, short type)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
    return fcntl(descriptor, command, &range);
}

bool ht_lock_try(int descriptor, ht_lock lock, short type)
{
    return request(descriptor, F_OFD_SETLK, lock, type) == 0 || (errno != EAGAIN && errno != EACCES);
}

void ht_lock_wait(int descriptor, ht_lock lock, short type)
{
    while (request(descriptor, F_OFD_SETLKW, lock, type) != 0 && errno == EINTR)
        continue;
}
