#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): tdestroy */
#include "event_set.h"

#include <search.h>
#include <stdlib.h>

typedef struct event_range {
  int64_t run, lumi, first, last;
} event_range;

static event_range make_range(const event *e) {
  return (event_range){e->key[HITS_RUN], e->key[HITS_LUMI], e->key[HITS_EVENT], e->key[HITS_EVENT]};
}

/* Overlapping ranges are equal. */
static int compare_ranges(const void *left, const void *right) {
  const event_range *a = left, *b = right;
  if (a->run != b->run)
    return a->run > b->run ? 1 : -1;
  if (a->lumi != b->lumi)
    return a->lumi > b->lumi ? 1 : -1;
  return (a->first > b->last) - (a->last < b->first);
}

bool event_set_contains(const event_set *set, const event *e) {
  event_range range = make_range(e);
  return tfind(&range, &set->tree, compare_ranges);
}

bool event_set_add(event_set *set, const event *e) {
  event_range added = make_range(e), *range = set->latest;
  if (range && range->run == added.run && range->lumi == added.lumi && range->last < added.first &&
      range->last + 1 == added.first) {
    range->last = added.last;
    return true;
  }
  if (!(range = malloc(sizeof *range)))
    return false;
  *range = added;
  if (!tsearch(range, &set->tree, compare_ranges)) {
    free(range);
    return false;
  }
  set->latest = range;
  return true;
}

void event_set_free(event_set *set) { tdestroy(set->tree, free); }
