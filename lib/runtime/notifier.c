#include "runtime/notifier.h"

#include <stdlib.h>

#include "runtime/request.h"
#include "runtime/thread.h"

struct hg_notifier {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  pthread_t thread;
  hgclue_request *head, **tail;
  bool stopping, detached;
};

/* Blocks until there is a request. Returns nullptr once the notifier is stopping and has none. */
static hgclue_request *pop_request(hg_notifier *notifier) {
  pthread_mutex_lock(&notifier->lock);
  while (!notifier->head && !notifier->stopping)
    pthread_cond_wait(&notifier->changed, &notifier->lock);
  hgclue_request *request = notifier->head;
  if (request)
    notifier->head = request->next;
  if (!notifier->head)
    notifier->tail = &notifier->head;
  pthread_mutex_unlock(&notifier->lock);
  return request;
}

static void free_notifier(hg_notifier *notifier) {
  pthread_cond_destroy(&notifier->changed);
  pthread_mutex_destroy(&notifier->lock);
  free(notifier);
}

static void *deliver_callbacks(void *argument) {
  hg_notifier *notifier = argument;
  for (hgclue_request *request; (request = pop_request(notifier));) {
    hgclue_status status = hg_complete_request(request, nullptr);
    request->callback(request->user, status, status == HGCLUE_OK ? nullptr : &request->error);
    hg_release_request(request);
  }
  if (notifier->detached)
    free_notifier(notifier);
  return nullptr;
}

hgclue_status hg_create_notifier(hg_notifier **notifier, hgclue_error *error) {
  hg_notifier *created = malloc(sizeof *created);
  if (!created)
    return hg_fail_memory(error);
  *created = (hg_notifier){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .tail = &created->head};
  int code = hg_start_thread(&created->thread, deliver_callbacks, created);
  if (code) {
    free_notifier(created);
    return hg_fail(error, HGCLUE_ERROR_MEMORY, "cannot start the callback thread: pthread_create returned %d", code);
  }
  *notifier = created;
  return HGCLUE_OK;
}

void hg_queue_callback(hg_notifier *notifier, hgclue_request *request) {
  pthread_mutex_lock(&notifier->lock);
  *notifier->tail = request;
  notifier->tail = &request->next;
  pthread_cond_signal(&notifier->changed);
  pthread_mutex_unlock(&notifier->lock);
}

void hg_destroy_notifier(hg_notifier *notifier) {
  pthread_mutex_lock(&notifier->lock);
  notifier->stopping = true;
  pthread_cond_signal(&notifier->changed);
  pthread_mutex_unlock(&notifier->lock);
  if (pthread_equal(notifier->thread, pthread_self())) {
    notifier->detached = true;
    pthread_detach(notifier->thread);
  } else {
    pthread_join(notifier->thread, nullptr);
    free_notifier(notifier);
  }
}
