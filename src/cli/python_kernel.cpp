#include "cli/python_kernel.h"

#include <algorithm>
#include <fstream>

#include "base/error_code.h"
#include "base/text.h"
#include "cli/arrow_printer.h"
#include "cli/terminal.h"

namespace mlv::cli {
namespace {

/// Throws the error in Python's reply, if there is one, pointing at the line of `code` that it names.
void ThrowIfFault(const Json& reply, std::string_view code) {
  if (!reply.contains("code")) return;
  const std::vector<std::string_view> lines = Split(code, '\n');
  const std::string_view line = Trim(lines[std::clamp<size_t>(reply.value("line", 1), 1, lines.size()) - 1]);
  throw Error({.code = FindErrorCode(reply.value("code", "")).value_or(ErrorCode::kExecution),
               .message = reply.value("message", ""),
               .position = Position{line.empty() ? 0 : static_cast<size_t>(line.data() - code.data()), line.size()},
               .hint = reply.value("hint", "")});
}

}  // namespace

bool PythonKernel::RunCell(const std::string& code) {
  const Json reply = Converse({{"cell", code}});
  ThrowIfFault(reply, code);
  return !reply.contains("exit");
}

void PythonKernel::PrepareFor(const std::string& sql) { ThrowIfFault(Converse({{"prepare", sql}}), sql); }

Json PythonKernel::Converse(const Json& request) {
  child_.Send(Dump(request));
  while (true) {
    Json message = Json::parse(child_.Receive());
    if (message.contains("print")) {
      WriteResults(message.value("print", ""));
      FlushResults();
    } else if (message.contains("warn")) {
      ShowNote(Printable(message.value("warn", "")));
    } else if (message.contains("sql")) {
      child_.Send(Dump(RunForPython(message.value("sql", ""), message.value("display", false))));
    } else {
      return message;
    }
  }
}

Json PythonKernel::RunForPython(const std::string& sql, bool is_displayed) try {
  const std::string path = (folder_.path() / "rows").string();
  std::ofstream rows(path, std::ios::binary);
  const auto keep = [&](runs::MessageKind kind, std::string_view payload) {
    rows << runs::FrameMessage(kind, payload);
  };
  const std::unique_ptr<Printer> arrow = MakeArrowPrinter(keep);
  session_.Run(sql, is_displayed ? output_ : *arrow);
  if (!rows.flush()) throw Error(ErrorCode::kStorage, "cannot write the rows for Python to " + path);
  return {{"rows", path}};
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
  return {{"code", ErrorCodeName(error.code())}, {"message", error.message()}, {"hint", error.details().hint}};
}

}  // namespace mlv::cli
