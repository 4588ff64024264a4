#include "channel.h"

static void wait_for_change(channel *c) {
  if (c->stage_lock)
    pthread_mutex_unlock(c->stage_lock);
  pthread_cond_wait(&c->changed, &c->lock);
  if (c->stage_lock) { /* It is always locked before `c->lock`. */
    pthread_mutex_unlock(&c->lock);
    pthread_mutex_lock(c->stage_lock);
    pthread_mutex_lock(&c->lock);
  }
}

static void notify_and_unlock(channel *c) {
  pthread_cond_broadcast(&c->changed);
  pthread_mutex_unlock(&c->lock);
}

bool channel_send(channel *c, batch *b) {
  pthread_mutex_lock(&c->lock);
  while (c->queued && !c->is_closed)
    wait_for_change(c);
  bool is_open = !c->is_closed;
  if (is_open)
    c->queued = b;
  notify_and_unlock(c);
  if (!is_open)
    batch_free(b);
  return is_open;
}

batch *channel_receive(channel *c, bool blocks) {
  pthread_mutex_lock(&c->lock);
  while (blocks && !c->queued && !c->is_closed)
    wait_for_change(c);
  batch *b = c->queued;
  c->queued = nullptr;
  notify_and_unlock(c);
  return b;
}

void channel_announce(channel *c) {
  pthread_mutex_lock(&c->lock);
  c->is_announced = true;
  notify_and_unlock(c);
}

bool channel_wait_for_announcement(channel *c) {
  pthread_mutex_lock(&c->lock);
  while (!c->is_announced && !c->queued && !c->is_closed)
    wait_for_change(c);
  bool is_pending = !c->queued && !c->is_closed;
  pthread_mutex_unlock(&c->lock);
  return is_pending;
}

void channel_close(channel *c) {
  pthread_mutex_lock(&c->lock);
  c->is_closed = true;
  notify_and_unlock(c);
}
