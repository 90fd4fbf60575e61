// The routes that take files into the lake.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "lake/layout.h"
#include "server/api.h"
#include "server/fields.h"
#include "storage/temporary_folder.h"

namespace mlv::server {
namespace {

/// Validates a path and returns it as "Files/...". Names that start with a dot or an underscore are refused, which
/// keeps a client out of Files/_mlv and of parent folders.
std::string PathInFiles(std::string_view path) {
  constexpr size_t kLongestName = 200;
  if (path.starts_with("Files/")) path.remove_prefix(path.find('/') + 1);
  const auto is_odd = [](char character) { return static_cast<unsigned char>(character) < ' ' || character == '\\'; };
  for (const std::string_view name : Split(path, '/')) {
    if (!name.empty() && name.size() <= kLongestName && name[0] != '.' && name[0] != '_' &&
        std::ranges::none_of(name, is_odd) && ToValidUtf8(name) == name)
      continue;
    ThrowInvalid(QuoteString(ToValidUtf8(name)) + " cannot be part of a file's path",
                 "A name has up to 200 bytes and no backslash, and does not start with a point or an underscore.");
  }
  return "Files/" + std::string(path);
}

[[noreturn]] void ThrowUploadTooLarge(int64_t most_bytes) {
  throw Refusal(413, "MLV_BODY_TOO_LARGE", fmt::format("the file has more than {} bytes", WithThousands(most_bytes)),
                "Split or compress it. The server's --max-upload sets this limit.");
}

/// Writes the request's body to the file `draft`, and returns its size.
int64_t ReceiveFile(const Call& call, const storage::Place& draft) {
  const int64_t most_bytes = call.api.options().limits.upload_bytes;
  if (ParseInteger(call.request.Header("content-length")) > most_bytes) ThrowUploadTooLarge(most_bytes);
  std::ofstream file(draft.path(), std::ios::binary);
  int64_t size = 0;
  const bool is_whole = !call.request.read_body || call.request.read_body([&](std::string_view bytes) {
    size += std::ssize(bytes);
    return size <= most_bytes && (file << bytes).good();
  });
  file.close();
  if (size > most_bytes) ThrowUploadTooLarge(most_bytes);
  if (file.fail()) throw Error(ErrorCode::kStorage, "the file could not be written; the disk may be full");
  if (!is_whole) ThrowInvalid("the file did not arrive whole", "Send its bytes as the body, and not as a form.");
  return size;
}

// The file appears atomically, so that a view of its folder never reads half of it.
Response PutFile(const Call& call) {
  const std::string path = PathInFiles(call.parts.at("path"));
  const storage::Place file = call.api.lake().root().Child(path);
  const std::optional<storage::FileStatus> old = file.Stat();
  if (old && (old->is_folder || call.request.Header("if-none-match") == "*"))
    throw Refusal(409, "MLV_FILE_EXISTS",
                  fmt::format("there already is a {} {}", old->is_folder ? "folder" : "file", Quote(path)));
  const storage::Place uploads = lake::StateFolder(call.api.lake().root());
  const storage::TemporaryFolder folder =
      file.IsLocal() ? storage::TemporaryFolder(uploads.path()) : storage::TemporaryFolder();
  const storage::Place draft = folder.place().Child("upload");
  const int64_t size = ReceiveFile(call, draft);
  file.Parent().CreateFolder();
  file.store().Publish(std::array{storage::Move{.from = draft.path(), .to = file.path()}});
  call.api.NoteChange();
  return Reply({{"path", path}, {"bytes", size}}, old ? 200 : 201);
}

std::map<std::string, std::string> OptionsIn(const Fields& load) {
  std::map<std::string, std::string> options;
  if (!load.Has("options")) return options;
  const Fields given = load.Object("options");
  for (const auto& [key, value] : given.json().items()) options[key] = given.Text(key.c_str());
  return options;
}

Response CreateViewOfFiles(const Call& call, const Fields& load, const std::vector<std::string>& paths) {
  if (paths.size() != 1) ThrowInvalid("a view of files has one path");
  const lake::ObjectName name = call.api.lake().ParseName(load.Text("table"));
  std::map<std::string, std::string> options = OptionsIn(load);
  options["path"] = paths[0];
  if (!load.Text("types", "").empty()) options["schema"] = load.Text("types");
  std::vector<std::string> pairs;
  pairs.reserve(options.size());
  for (const auto& [key, value] : options) pairs.push_back(QuoteString(key) + " = " + QuoteString(value));
  const Response response = call.Run(
      {.text = fmt::format(
           "CREATE SCHEMA IF NOT EXISTS {};\nCREATE MATERIALIZED LAKE VIEW {} USING OneLake_Files OPTIONS ({})",
           Quote(name.schema), name.ToSql(), fmt::join(pairs, ", "))});
  if (response.status < 400) return Reply({{"table", name.ToString()}, {"notes", Json::array()}});
  Refusal refusal = RefusalOf(response);
  refusal.location.reset();
  return RefusalReply(refusal);
}

Response LoadFiles(const Call& call) {
  constexpr int64_t kShownRows = 50;
  const Fields load = ParseBody(call.request);
  load.RefuseOthers({"paths", "options", "types", "table", "mode"});
  std::vector<std::string> paths = load.Texts("paths");
  if (paths.empty()) ThrowInvalid("`paths` names no file");
  for (std::string& path : paths) {
    path = PathInFiles(path);
    if (!call.api.lake().root().Child(path).Exists())
      throw Refusal(404, "MLV_FILE_NOT_FOUND", "there is no file " + Quote(path));
  }
  const std::vector<std::string> modes{"create", "append", "replace", "view", "preview"};
  const std::string& mode = modes[load.Choice("mode", modes)];
  if (mode == "view") return CreateViewOfFiles(call, load, paths);
  Json request{{"paths", paths}, {"options", OptionsIn(load)}, {"types", load.Text("types", "")}};
  if (mode != "preview") request.update({{"table", load.Text("table")}, {"mode", mode}});
  return call.Run({.kind = QueryJob::Kind::kLoad, .most_rows = kShownRows, .as_text = true, .request = request});
}

}  // namespace

std::vector<Route> FileRoutes() {
  return {{"PUT", std::string(kUploadsPath) + "{path}", Right::kWrite, PutFile},
          {"POST", "/api/v1/loads", Right::kWrite, LoadFiles}};
}

}  // namespace mlv::server
