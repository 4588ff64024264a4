#include "io/hits/kinds.h"

#include "io/hits/names.h"

#include <string.h>

const char *const hits_series_prefixes[] = {"coord", "pos", "axis", "feature", "pc", "umap", "tsne", nullptr};

static const char weight_keys[] =
    "w weight weights wgt e et pt energy edep energydeposit q charge adc amplitude intensity "
    "signal count counts";
static const char coordinate_keys[] =
    "x y z xx yy zz u v r t eta phi theta rapidity azimuth lon long lng longitude lat latitude alt altitude elevation "
    "depth easting northing ra dec row col column time timestamp \xce\xb7 \xcf\x86";
static const char label_keys[] =
    "unnamed:0 level0 target category type name note comment cluster clusters isseed nh hit entry hitid pointid rowid "
    "cellid rawid moduleid particleid trackid truthid clusterid clusterids sampleid pdgid pid uid uuid hitindex "
    "hitnumber hitno hitnr truelabel truthlabel pdg module clus";
static const char label_words[] = "id ids idx index label labels class truth";

static const char label_suffixes[] = "nr no nb num number err error";

static bool is_numbered_coordinate(hits_name name) {
  size_t length = strlen(name.key), prefix_length = strcspn(name.key, "0123456789");
  if (prefix_length == length || strspn(name.key + prefix_length, "0123456789") != length - prefix_length)
    return false;
  name.key[prefix_length] = 0;
  for (size_t i = 0; hits_series_prefixes[i]; i++)
    if (strcmp(name.key, hits_series_prefixes[i]) == 0)
      return true;
  return hits_contains_word("x y z dim", name.key);
}

/* Whether `name` starts or ends with x, y or z, and the table has the same name with another of them: px and py. */
static bool has_sibling_axis(const hits_query *query, hits_name name) {
  char *ends[] = {name.key, name.key + strlen(name.key) - 1};
  for (size_t i = 0; i < 2; i++) {
    char letter = *ends[i];
    if (!strchr("xyz", letter))
      continue;
    *ends[i] = letter == 'x' ? 'y' : 'x';
    if (hits_find_column(query, name.key) != HITS_NO_COLUMN)
      return true;
    *ends[i] = letter;
  }
  return false;
}

hits_kind hits_classify_column(const hits_query *query, int column) {
  hits_name name = hits_parse_name(query->names[column]);
  bool is_compound = strcmp(name.first_word, name.last_word) != 0;
  if (!*name.key || hits_contains_word(label_keys, name.key) || hits_contains_word(label_words, name.first_word) ||
      hits_contains_word(label_words, name.last_word) ||
      (is_compound && (strcmp(name.first_word, "sigma") == 0 || hits_contains_word(label_suffixes, name.last_word))))
    return HITS_KIND_LABEL;
  if (hits_contains_word(weight_keys, name.key))
    return HITS_KIND_WEIGHT;
  if (hits_contains_word(coordinate_keys, name.key) || is_numbered_coordinate(name) || has_sibling_axis(query, name))
    return HITS_KIND_COORDINATE;
  bool has_weight_word =
      hits_contains_word(weight_keys, name.first_word) || hits_contains_word(weight_keys, name.last_word);
  return is_compound && has_weight_word ? HITS_KIND_WEIGHT_LIKE : HITS_KIND_UNKNOWN;
}
