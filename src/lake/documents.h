#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "delta/actions.h"
#include "lake/definition.h"
#include "lake/record.h"
#include "lake/run_progress.h"

// The JSON that a lake stores; see docs/storage-format.md. Unless it returns an optional, a decoder throws
// kInvalidFile, naming `origin`, for a damaged document.
namespace mlv::lake {

std::string EncodeDefinition(const Definition& definition);
Definition DecodeDefinition(std::string_view text, std::string_view origin);

struct PlainView {
  Definition definition;
  std::string comment;
  delta::Properties properties;
};

std::string EncodePlainView(const PlainView& view);
PlainView DecodePlainView(std::string_view text, std::string_view origin);

std::string EncodeRecord(const Record& record);
std::optional<Record> DecodeRecord(std::string_view text);

/// Of the run itself, it keeps only the views.
std::string EncodeProgress(const RunProgress& progress);
std::optional<RunProgress> DecodeProgress(std::string_view text);

/// Rows that made a view's last refresh fail.
struct FailureSample {
  /// Those that the view was to have.
  Schema columns;
  /// What its query named.
  std::vector<ObjectName> sources;
  std::vector<SideFile> files;
};

std::string EncodeFailure(const FailureSample& sample);
FailureSample DecodeFailure(std::string_view text, std::string_view origin);

std::string EncodeLakeName(std::string_view name);
/// Empty if the settings have no name.
std::string DecodeLakeName(std::string_view text, std::string_view origin);

std::string EncodeViolations(const std::vector<Violations>& violations);
std::vector<Violations> DecodeViolations(std::string_view text, std::string_view origin);

std::string EncodeRuleActions(const std::vector<RuleAction>& rules);
std::vector<RuleAction> DecodeRuleActions(std::string_view text, std::string_view origin);

/// To and from a Field's metadata.
std::string EncodeColumnComment(std::string_view comment);
std::optional<std::string> DecodeColumnComment(std::string_view metadata);

/// Throws kNewerFormat if `format` is above kFormatVersion.
void RefuseNewerFormat(int64_t format, std::string_view origin);

}  // namespace mlv::lake
