/* A worker's callback thread: completes queued requests in order, and calls their callbacks. */
#ifndef HG_NOTIFIER_H
#define HG_NOTIFIER_H

#include <hgclue/host.h>

typedef struct hg_notifier hg_notifier;

hgclue_status hg_create_notifier(hg_notifier **notifier, hgclue_error *error);

/* Takes ownership of one reference to `request`. */
void hg_queue_callback(hg_notifier *notifier, hgclue_request *request);

/* Waits for the queued callbacks. If called from one of them, returns at once and the rest follow it. */
void hg_destroy_notifier(hg_notifier *notifier);

#endif
