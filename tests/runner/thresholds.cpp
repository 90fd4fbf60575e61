#include "runner/thresholds.h"

#include <map>

namespace mlv::runner {

Thresholds ParseThresholds(const Block& block) {
  Thresholds thresholds;
  const std::map<std::string, int64_t*> fields{
      {"listed_keys", &thresholds.listed_keys},
      {"read_keys", &thresholds.read_keys},
      {"skippable_rows", &thresholds.skippable_rows},
      {"skippable_rows_per_key", &thresholds.skippable_rows_per_key},
      {"harmless_matches", &thresholds.harmless_matches},
      {"unordered_join_rows", &thresholds.unordered_join_rows},
      {"small_view_rows", &thresholds.small_view_rows},
      {"convincing_sample_rows", &thresholds.convincing_sample_rows},
      {"confirmed_view_rows", &thresholds.confirmed_view_rows},
      {"state_input_rows", &thresholds.state_input_rows},
      {"state_groups", &thresholds.state_groups},
      {"state_rows_per_group", &thresholds.state_rows_per_group},
      {"spare_top_rows", &thresholds.spare_top_rows},
      {"compared_view_rows", &thresholds.compared_view_rows},
      {"large_view_rows", &thresholds.large_view_rows},
      {"indexed_file_rows", &thresholds.indexed_file_rows},
      {"indexed_rows_per_match", &thresholds.indexed_rows_per_match},
      {"scans_before_index", &thresholds.scans_before_index},
      {"index_segment_bytes", &thresholds.index_segment_bytes},
      {"indexed_rows_per_rewritten", &thresholds.indexed_rows_per_rewritten},
      {"buffered_bytes", &thresholds.buffered_bytes},
      {"interpreted_rows", &thresholds.interpreted_rows},
      {"cached_scan_rows", &thresholds.cached_scan_rows},
      {"interpreted_write_rows", &thresholds.interpreted_write_rows},
      {"small_file_rows", &thresholds.small_file_rows},
      {"state_files", &thresholds.state_files},
  };
  for (const std::string& line : block.body) {
    const Lines words = SplitWords(line);
    if (words.size() != 3 || words[1] != "=" || !fields.contains(words[0]))
      throw MalformedBlock("a threshold is a field of base/thresholds.h, then =, then a number: " + line);
    *fields.at(words[0]) = std::stoll(words[2]);
  }
  return thresholds;
}

}  // namespace mlv::runner
