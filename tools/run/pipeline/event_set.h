/* A set of event keys. Consecutive event ids share a node, so a typical file takes no memory per event. */
#ifndef RUN_PIPELINE_EVENT_SET_H
#define RUN_PIPELINE_EVENT_SET_H

#include "batch.h"

/* Initialise with {}. */
typedef struct event_set {
  void *tree;
  struct event_range *latest;
} event_set;

bool event_set_contains(const event_set *set, const event *e);

/* `e` must not be in `set`. Returns false if memory runs out. */
bool event_set_add(event_set *set, const event *e);

void event_set_free(event_set *set);

#endif
