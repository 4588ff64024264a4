/* A queue of capacity 1 that passes batches from one thread to the next. */
#ifndef RUN_PIPELINE_CHANNEL_H
#define RUN_PIPELINE_CHANNEL_H

#include <pthread.h>

#include "batch.h"

typedef struct channel {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  pthread_mutex_t *stage_lock; /* optional. Callers hold it, and it is released while they block */
  batch *queued;
  bool is_announced, is_closed;
} channel;

#define CHANNEL_INITIALIZER {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}

/* Takes ownership of `b`. Returns false if the channel is closed. */
bool channel_send(channel *c, batch *b);

/* Returns nullptr if the channel is empty and either closed or `blocks` is false. */
batch *channel_receive(channel *c, bool blocks);

/* Notifies the receiver that it can prepare for the first batch. */
void channel_announce(channel *c);

/* Blocks until the first batch is announced or sent, or the channel is closed. Returns true if it is only announced. */
bool channel_wait_for_announcement(channel *c);

/* Either thread may call it. */
void channel_close(channel *c);

#endif
