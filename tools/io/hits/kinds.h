/* Classifies the columns that have no role by name. */
#ifndef IO_HITS_KINDS_H
#define IO_HITS_KINDS_H

#include "io/hits/hits.h"

typedef enum hits_kind {
  HITS_KIND_UNKNOWN,
  HITS_KIND_WEIGHT,      /* a quantity that is commonly the weight, such as charge */
  HITS_KIND_WEIGHT_LIKE, /* a name that starts or ends with one, such as hit_energy */
  HITS_KIND_COORDINATE,  /* never the weight */
  HITS_KIND_LABEL        /* an id, label or uncertainty: never a coordinate or the weight */
} hits_kind;

/* The prefixes of numbered coordinates other than "dim" and "x", up to a nullptr. */
extern const char *const hits_series_prefixes[];

hits_kind hits_classify_column(const hits_query *query, int column);

#endif
