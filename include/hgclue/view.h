/** @file
 * Device columns, tables of columns, and collections that own their memory. */
#ifndef HGCLUE_VIEW_H
#define HGCLUE_VIEW_H

#include "context.h"

/** A column in device memory, which the caller owns. */
typedef struct hgclue_column {
  cl_mem buffer; /**< NULL if the column is absent */
  size_t offset; /**< in bytes; a multiple of the element's alignment */
} hgclue_column;

/** An hgclue_column that is only read. */
typedef struct hgclue_const_column {
  cl_mem buffer; /**< NULL if the column is absent */
  size_t offset; /**< in bytes; a multiple of the element's alignment */
} hgclue_const_column;

/** A member of a table: one column, or an array of columns. */
typedef struct hgclue_field {
  const char *name;       /**< of the member */
  const char *type;       /**< of an element, in C */
  uint32_t element_bytes; /**< sizeof the element */
  uint32_t alignment;     /**< alignof the element */
  uint32_t count;         /**< columns in the member */
} hgclue_field;

/** The description of a table. */
typedef struct hgclue_layout {
  const char *name;           /**< of the table's struct */
  const hgclue_field *fields; /**< in the order of the members */
  uint32_t field_count;       /**< the length of `fields` */
  uint32_t column_count;      /**< the sum of the fields' `count` */
} hgclue_layout;

/** One device buffer that holds a table's columns, each aligned to 256 bytes. HGCLUE_TABLE declares typed functions for
 * it; the untyped ones below are for bindings. Threads may share it under the rules for an OpenCL buffer. */
typedef struct hgclue_collection hgclue_collection;

/** Destroys a collection. Its buffer lives until the commands that use it are complete.
 * @param collection may be NULL; no other thread may be using it */
HGCLUE_API void hgclue_collection_destroy(hgclue_collection *collection);

/** Returns the rows that each column can hold. Thread-safe.
 * @param collection must not be NULL */
HGCLUE_API uint32_t hgclue_collection_capacity(const hgclue_collection *collection);

/** Creates a collection with uninitialized columns. Thread-safe.
 * @param context the context that the buffer belongs to
 * @param layout must outlive the collection, as the result of `T_layout()` does
 * @param requested a bool for each column of `layout`; NULL requests all columns
 * @param capacity the rows in each column
 * @param collection receives the collection, which the caller destroys, or NULL on failure
 * @param error receives the details of a failure; may be NULL
 * @return HGCLUE_ERROR_TOO_LARGE if the columns exceed the device's largest buffer */
HGCLUE_API hgclue_status hgclue_collection_create(hgclue_context *context, const hgclue_layout *layout,
                                                  const void *requested, uint32_t capacity,
                                                  hgclue_collection **collection, hgclue_error *error);

/** Gets a view, which is valid until the collection is destroyed. Thread-safe.
 * @param collection if it is NULL or has another layout, all columns are absent
 * @param layout must not be NULL
 * @param columns receives an hgclue_column for each column of `layout` */
HGCLUE_API void hgclue_collection_columns(const hgclue_collection *collection, const hgclue_layout *layout,
                                          void *columns);

/** Copies host arrays to a collection, and waits for `queue`. The arrays are unused on return, also after a failure.
 * @param collection the destination
 * @param layout the one that `collection` was created with
 * @param queue a queue of the collection's context
 * @param arrays a host pointer for each column of `layout`; NULL skips the column
 * @param row_count the rows to copy
 * @param error receives the details of a failure; may be NULL
 * @return HGCLUE_ERROR_ARGUMENT for another `layout` or a column that `collection` lacks; HGCLUE_ERROR_TOO_LARGE if
 * `row_count` exceeds the capacity */
HGCLUE_API hgclue_status hgclue_collection_upload(hgclue_collection *collection, const hgclue_layout *layout,
                                                  cl_command_queue queue, const void *arrays, uint32_t row_count,
                                                  hgclue_error *error);

/** Copies a collection to host arrays, and waits for `queue`. The arrays are unused on return, also after a failure.
 * @param collection the source
 * @param layout the one that `collection` was created with
 * @param queue a queue of the collection's context
 * @param arrays a host pointer for each column of `layout`; NULL skips the column
 * @param row_count the rows to copy
 * @param error receives the details of a failure; may be NULL
 * @return HGCLUE_ERROR_ARGUMENT for another `layout` or a column that `collection` lacks; HGCLUE_ERROR_TOO_LARGE if
 * `row_count` exceeds the capacity */
HGCLUE_API hgclue_status hgclue_collection_download(const hgclue_collection *collection, const hgclue_layout *layout,
                                                    cl_command_queue queue, const void *arrays, uint32_t row_count,
                                                    hgclue_error *error);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators */
#define HGCLUE_MEMBER_ARRAY(type, name, extent) type *name extent;
#define HGCLUE_MEMBER_CONST_ARRAY(type, name, extent) const type *name extent;
#define HGCLUE_MEMBER_COLUMN(type, name, extent) hgclue_column name extent;
#define HGCLUE_MEMBER_CONST_COLUMN(type, name, extent) hgclue_const_column name extent;
#define HGCLUE_MEMBER_WANTED(type, name, extent) bool name extent;

/** Declares these for a table `T`, from the list `COLUMNS`:
 * - `T`, `T_const`: host arrays; NULL is absent
 * - `T_view`, `T_const_view`: device columns
 * - `T_wanted`: a bool for each column, to select those of a collection
 * - `T_layout()`: returns the table's static hgclue_layout
 * - `T_create(context, requested, capacity, &collection, error)`: see hgclue_collection_create
 * - `T_view_of(collection)`, `T_const_view_of(collection)`: see hgclue_collection_columns
 * - `T_upload`, `T_download(collection, queue, &arrays, row_count, error)`: see hgclue_collection_upload */
#define HGCLUE_TABLE(T, COLUMNS)                                                                                       \
  typedef struct T {                                                                                                   \
    COLUMNS(HGCLUE_MEMBER_ARRAY)                                                                                       \
  } T;                                                                                                                 \
  typedef struct T##_const {                                                                                           \
    COLUMNS(HGCLUE_MEMBER_CONST_ARRAY)                                                                                 \
  } T##_const;                                                                                                         \
  typedef struct T##_view {                                                                                            \
    COLUMNS(HGCLUE_MEMBER_COLUMN)                                                                                      \
  } T##_view;                                                                                                          \
  typedef struct T##_const_view {                                                                                      \
    COLUMNS(HGCLUE_MEMBER_CONST_COLUMN)                                                                                \
  } T##_const_view;                                                                                                    \
  typedef struct T##_wanted {                                                                                          \
    COLUMNS(HGCLUE_MEMBER_WANTED)                                                                                      \
  } T##_wanted;                                                                                                        \
  HGCLUE_API const hgclue_layout *T##_layout(void);                                                                    \
  static inline hgclue_status T##_create(hgclue_context *context, const T##_wanted *requested, uint32_t capacity,      \
                                         hgclue_collection **collection, hgclue_error *error) {                        \
    return hgclue_collection_create(context, T##_layout(), requested, capacity, collection, error);                    \
  }                                                                                                                    \
  static inline T##_view T##_view_of(hgclue_collection *collection) {                                                  \
    T##_view view;                                                                                                     \
    hgclue_collection_columns(collection, T##_layout(), &view);                                                        \
    return view;                                                                                                       \
  }                                                                                                                    \
  static inline T##_const_view T##_const_view_of(const hgclue_collection *collection) {                                \
    T##_const_view view;                                                                                               \
    hgclue_collection_columns(collection, T##_layout(), &view);                                                        \
    return view;                                                                                                       \
  }                                                                                                                    \
  static inline hgclue_status T##_upload(hgclue_collection *collection, cl_command_queue queue,                        \
                                         const T##_const *arrays, uint32_t row_count, hgclue_error *error) {           \
    return hgclue_collection_upload(collection, T##_layout(), queue, arrays, row_count, error);                        \
  }                                                                                                                    \
  static inline hgclue_status T##_download(const hgclue_collection *collection, cl_command_queue queue,                \
                                           const T *arrays, uint32_t row_count, hgclue_error *error) {                 \
    return hgclue_collection_download(collection, T##_layout(), queue, arrays, row_count, error);                      \
  }                                                                                                                    \
  struct T
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
