#ifndef IO_ERROR_H
#define IO_ERROR_H

/* A complete message for the user, with the file's name: `hits.csv: line 7: column weight: "abc" is not a number`. */
typedef struct io_error {
  char message[1024];
} io_error;

__attribute__((format(printf, 2, 3))) void io_set_error(io_error *error, const char *format, ...);

/* Prepends text to the message. */
__attribute__((format(printf, 2, 3))) void io_prefix_error(io_error *error, const char *format, ...);

/* Macros, so that static analysis sees the result. */
#define io_fail(error, ...) (io_set_error(error, __VA_ARGS__), false)
#define io_fail_within(error, ...) (io_prefix_error(error, __VA_ARGS__), false)
#define io_fail_memory(error) io_fail(error, "out of memory")

#define IO_TRY(expression)                                                                                             \
  do {                                                                                                                 \
    if (!(expression))                                                                                                 \
      return false;                                                                                                    \
  } while (0)

#endif
