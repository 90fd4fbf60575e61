#include "server/log.h"

#include <cstdio>

#include "base/clock.h"
#include "base/json.h"
#include "base/value_text.h"

namespace mlv::server {

void LogEvent(std::string_view event, const std::map<std::string, std::string>& details) {
  Json line;
  line["time"] = FormatInstant(NowMicros());
  line["event"] = event;
  for (const auto& [key, value] : details) line[key] = value;
  const std::string text = Dump(line) + '\n';
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace mlv::server
