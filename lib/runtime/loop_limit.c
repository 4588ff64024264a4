#include "runtime/loop_limit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char check_function[] =
    "static inline __attribute__((always_inline)) void hg_check_loops(global volatile uint *flag, uint launch) {\n"
    "  uint count = 0;\n"
    "  while (count < flag[1]) count++;\n"
    "  if (count < flag[1]) flag[0] = launch;\n"
    "}\n";

/* These two are inserted without line breaks, because a kernel can be in a macro. The first replaces its ") {". */
static const char kernel_prologue[] = ", global volatile uint *hg_flag, uint hg_launch) {"
                                      " const uint hg_failed_launch = *hg_flag;"
                                      " if (hg_failed_launch && hg_failed_launch != hg_launch) return;";
static const char checked_return[] = "return hg_check_loops(hg_flag, hg_launch);";

/* Every summary ends with its error word. */
static const char report_kernel[] =
    "\nHG_KERNEL hg_report_loop_limit(uint is_enabled, uint word_count, HG_OUT(uint, summary), global uint *flag,\n"
    "                                 uint launch) {\n"
    "  if (!is_enabled || get_global_id(0) || !*flag) return;\n"
    "  HG_BIND(summary);\n"
    "  for (uint i = 0; i < word_count; i++) summary[i] = 0;\n"
    "  summary[word_count - 1] = HGCLUE_FAULT(HGCLUE_MAX_ROWS, 0);\n"
    "  *flag = 0;\n"
    "}\n";

/* Returns the ") {" of the first kernel that starts a line of `text` after the first line, or nullptr. */
static const char *find_kernel_body(const char *text) {
  while ((text = strchr(text, '\n'))) {
    text += strspn(text, "\n ");
    if (strncmp(text, "HG_KERNEL ", strlen("HG_KERNEL ")) == 0)
      return strstr(text, ") {");
  }
  return nullptr;
}

/* Copies the kernel body that starts at `text`, with the check at each exit. Returns the text after its closing brace.
 */
static const char *write_checked_body(const char *text, FILE *stream) {
  for (unsigned depth = 1; depth && *text;)
    if (strncmp(text, "return;", strlen("return;")) == 0) {
      fputs(checked_return, stream);
      text += strlen("return;");
    } else {
      depth += (*text == '{') - (*text == '}');
      if (depth == 0)
        fputs(checked_return, stream);
      fputc(*text++, stream);
    }
  return text;
}

hgclue_status hg_add_loop_checks(char **source, hgclue_error *error) {
  char *checked = nullptr;
  FILE *stream = open_memstream(&checked, &(size_t){});
  if (!stream)
    return hg_fail_memory(error);
  const char *rest = *source;
  fputs(check_function, stream);
  for (const char *body; (body = find_kernel_body(rest)); rest = write_checked_body(body + strlen(") {"), stream))
    fprintf(stream, "%.*s%s", (int)(body - rest), rest, kernel_prologue);
  fprintf(stream, "%s%s", rest, report_kernel);
  bool failed = ferror(stream);
  failed |= fclose(stream) != 0;
  free(*source);
  *source = checked;
  return failed || !checked ? hg_fail_memory(error) : HGCLUE_OK;
}
