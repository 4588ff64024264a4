/* Starting the library's own threads. */
#ifndef HG_THREAD_H
#define HG_THREAD_H

#include <pthread.h>

/* As pthread_create, with all signals blocked in the new thread, so that the process's handlers never run on it. */
int hg_start_thread(pthread_t *thread, void *(*function)(void *), void *argument);

#endif
