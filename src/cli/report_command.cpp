// The command that sums up the ledger.

#include "base/clock.h"
#include "cli/command_list.h"
#include "cli/output_file.h"
#include "cli/report_printer.h"
#include "cli/terminal.h"
#include "report/json.h"
#include "report/page.h"
#include "report/wording.h"

namespace mlv::cli {
namespace {

constexpr auto kReportExamples = R"(Selectors are those of `mlv refresh`. A DATE is a day such as 2026-05-01, a time
such as '2026-05-01 08:30', or a span back from now such as 12h, 7d or 4w. Days and times are in UTC.

Examples:
  mlv report
  mlv report 'silver.*' --since 7d
  mlv report --since 2026-05-01 --until 2026-05-31 --html may.html)";

struct ReportCommand {
  std::vector<std::string> selectors;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> html_file;
};

bool ShowReport(const ReportCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenLake(invocation);
  const report::Period period = report::ParsePeriod(command.since, command.until, NowMicros());
  const report::Report report = report::ReadReport(*lake, command.selectors, period);
  if (command.html_file) WriteFile(*command.html_file, report::ReportPage(report));

  if (invocation.format == Format::kJson) {
    WriteResults(Dump(report::ReportJson(report)) + '\n');
  } else if (invocation.format == Format::kCsv) {
    PrintReportCsv(report);
  } else if (!report.views.empty()) {
    PrintReportSummary(report);
  }
  if (report.views.empty()) {
    ShowNote(report::DescribeAbsence(report) + "; `mlv refresh` records one, and --since looks further back");
  } else if (invocation.format == Format::kCsv && period.is_default) {
    ShowNote("this covers " + report::DescribePeriod(period));
  }
  if (command.html_file) ShowNote("wrote " + *command.html_file);
  return true;
}

}  // namespace

void AddReportCommand(CommandList& commands) {
  auto [app, report] =
      commands.Add("report", "Sum up data quality and failures over time", kReportExamples, ShowReport);
  app.add_option("SELECTOR", report.selectors, "By default every view that was refreshed")->type_name("");
  AddText(app, "--since", report.since, "By default 30 days before the end")->option_text("DATE");
  AddText(app, "--until", report.until, "By default now; a day counts to its end")->option_text("DATE");
  AddText(app, "--html", report.html_file, "Also write the report as one web page")->option_text("FILE");
}

}  // namespace mlv::cli
