/* Explains a runtime that ends the process while it starts, with no handler run and no status returned. */
#ifndef HT_WORKER_SYSTEM_STARTUP_MESSAGE_H
#define HT_WORKER_SYSTEM_STARTUP_MESSAGE_H

#include <sys/types.h>

/* Until they are withdrawn, the end of this process prints `text` on standard error. Returns 0 where it cannot. */
pid_t ht_startup_message_leave(const char *text);

/* Takes 0 too. */
void ht_startup_message_withdraw(pid_t keeper);

#endif
