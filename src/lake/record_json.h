#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/name_json.h"
#include "lake/record.h"

// The JSON of a refresh's record; see docs/storage-format.md.
namespace mlv::lake {

std::string EncodeRecord(const Record& record);
/// Returns nothing for a record that is damaged or of another format.
std::optional<Record> DecodeRecord(std::string_view text);

/// These two throw kInvalidFile, naming `origin`, for damaged text.
std::vector<Violations> DecodeViolations(std::string_view text, std::string_view origin);
std::vector<RuleAction> DecodeRuleActions(std::string_view text, std::string_view origin);
Json ViolationsToJson(const std::vector<Violations>& violations);
std::string EncodeViolations(const std::vector<Violations>& violations);
std::string EncodeRuleActions(const std::vector<RuleAction>& rules);

// The parts that other documents share with a record. None of them stores a value of a row.
Json ErrorToJson(const Error& error);
Error ErrorFromJson(const Json& json);
Json StepResultToJson(const ViewResult& step);
ViewResult StepResultFromJson(const Json& json);
Json StateFilesToJson(const std::vector<StateFile>& files);
std::vector<StateFile> StateFilesFromJson(const Json& list);
Json IngestedToJson(const IngestedRows& ingested);
IngestedRows IngestedFromJson(const Json& json);

}  // namespace mlv::lake
