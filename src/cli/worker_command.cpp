// The hidden command with which `mlv serve` and the Python package keep a lake open between their jobs.
//
// A job of the kind kCommand is a JSON object. Its "arguments" are those of a command, without the common options,
// which are the worker's own. Or else it has "sql" and a saved "session", and the results come back in Arrow's form.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <thread>

#include "base/clock.h"
#include "base/json.h"
#include "cli/arrow_printer.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/program.h"
#include "cli/script.h"
#include "duck/database.h"
#include "lake/layout.h"
#include "runs/journal.h"
#include "runs/retention.h"
#include "runs/workers.h"
#include "server/query_job.h"
#include "statements/session.h"

namespace mlv::cli {
namespace {

/// A worker that holds more than this after a job ends, so that its memory goes back to the system.
constexpr int64_t kMostKeptBytes = 256'000'000;
/// A routine run waits in the journal for at most this long before it enters the ledger.
constexpr int64_t kJournalMillis = 10'000;
constexpr int64_t kExpiryMillis = 3'600'000;
constexpr int64_t kFooterMillis = 60'000;

/// Returns a string that changes whenever the lake would be opened differently.
std::string DescribeOpening(const project::Target& target) {
  std::string text =
      fmt::format("{}\n{}\n{}\n{}", target.lake, target.base_lake, target.lakehouse, target.open_lineage);
  for (const auto& [name, location, is_writable] : target.attachments)
    text += fmt::format("\n{} {} {}", name, location, is_writable);
  const storage::Place settings = lake::StateFolder(storage::Place::Parse(target.lake));
  for (const char* file : {"lake.json", "base.path"}) text += "\n" + settings.Child(file).Read().value_or("");
  return text;
}

/// Redirects standard output or standard error into memory for as long as it lives.
class CapturedStream {
 public:
  explicit CapturedStream(std::FILE* stream)
      : stream_(stream),
        memory_(::memfd_create("captured", MFD_CLOEXEC)),
        original_(::fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0)) {
    ::dup2(memory_, fileno(stream_));
  }

  ~CapturedStream() {
    std::fflush(stream_);
    ::dup2(original_, fileno(stream_));
    ::close(original_);
    ::close(memory_);
  }

  CapturedStream(const CapturedStream&) = delete;
  CapturedStream& operator=(const CapturedStream&) = delete;

  std::string Read() const {
    std::fflush(stream_);
    std::string bytes(static_cast<size_t>(std::max<off_t>(::lseek(memory_, 0, SEEK_END), 0)), '\0');
    bytes.resize(static_cast<size_t>(std::max<ssize_t>(::pread(memory_, bytes.data(), bytes.size(), 0), 0)));
    return bytes;
  }

 private:
  std::FILE* stream_;
  int memory_;
  int original_;
};

class ResidentWorker {
 public:
  explicit ResidentWorker(Invocation options) : options_(std::move(options)) { options_.parent = &parent_; }

  void DoJobs() {
    for (bool goes_on = true; goes_on && !parent_.is_closed();) {
      const int64_t wait =
          since_routine_run_ ? std::max<int64_t>(kJournalMillis - since_routine_run_->ElapsedMillis(), 0) : -1;
      const std::optional<runs::ChildMessage> job =
          wait == 0 ? std::nullopt : parent_.Receive(std::chrono::milliseconds(wait));
      if (job) {
        // A failure may have left bad state behind, so a worker whose job fails is replaced.
        goes_on = Do(*job) && runs::PrivateBytesOf(::getpid()) <= kMostKeptBytes;
      }
      if (!job || !goes_on) EnterRoutineRuns();
      if (job) parent_.Send(runs::MessageKind::kDone, goes_on ? runs::kTakesMoreJobs : "");
      if (goes_on) ForgetOldFiles();
    }
  }

 private:
  bool Do(const runs::ChildMessage& job) {
    if (job.kind != runs::MessageKind::kQuery) return DoCommand(Json::parse(job.payload));
    BecomeExpendable();
    const CancelOnInterrupt interruptible;
    return server::AnswerJob(*WithLake().open_lake, job.payload, parent_);
  }

  /// Returns the worker's own options with an open lake, which is reopened if its configuration has changed.
  const Invocation& WithLake() {
    const project::Target target = project::FindTarget(options_.place);
    const std::string opening = DescribeOpening(target);
    if (opening != opening_) options_.open_lake = OpenLake(target, options_);
    opening_ = opening;
    return options_;
  }

  bool DoCommand(const Json& job) {
    const CapturedStream results(stdout);
    const CapturedStream notes(stderr);
    const int status = RunCommand([&] {
      Invocation invocation = WithLake();
      invocation.command = job.contains("sql") ? [&](const Invocation&) { return RunSqlOf(job); } : ActionOf(job);
      return invocation;
    });
    parent_.Send(runs::MessageKind::kBody, results.Read());
    parent_.Send(runs::MessageKind::kNotes, notes.Read());
    parent_.Send(runs::MessageKind::kStatus, std::to_string(status));
    if (!upkeep_warning_.empty()) parent_.Send(runs::MessageKind::kWarning, std::exchange(upkeep_warning_, {}));
    if (job.value("isRoutine", false) && !since_routine_run_) since_routine_run_.emplace();
    return status == 0;
  }

  static Action ActionOf(const Json& job) {
    std::vector<const char*> arguments{"mlv"};
    for (const Json& argument : job.at("arguments"))
      arguments.push_back(argument.get_ref<const std::string&>().c_str());
    return ParseArguments(static_cast<int>(arguments.size()), arguments.data()).value().command;
  }

  bool RunSqlOf(const Json& job) {
    const std::string script = ReadScript({.text = TextAt(job, "sql")});
    const CancelOnInterrupt interruptible;
    statements::Session session(*options_.open_lake);
    session.Restore(TextAt(job, "session"));
    // The session is sent before and after, so that the caller can tell what this job has changed.
    parent_.Send(runs::MessageKind::kSession, session.Save());
    try {
      session.Run(script, *MakeArrowPrinter(std::bind_front(&runs::ParentChannel::Send, &parent_)));
    } catch (const Error&) {
      // What the statements before the error did stays done.
      parent_.Send(runs::MessageKind::kSession, session.Save());
      throw;
    }
    parent_.Send(runs::MessageKind::kSession, session.Save());
    return true;
  }

  /// Makes this process die with the server, which alone enforces a query's limits. It also becomes the first process
  /// to be killed when memory runs out.
  void BecomeExpendable() {
    if (std::exchange(is_expendable_, true)) return;
    const rlimit none{};
    ::setrlimit(RLIMIT_CORE, &none);
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    std::thread([channel = parent_owner_] {
      channel->AwaitHangUp();
      std::raise(SIGKILL);
    }).detach();
  }

  /// Restarts DuckDB now and then to drop what it has cached about files. A table that is written every second has ever
  /// more files, and most are read only once.
  void ForgetOldFiles() {
    if (since_forgetting_.ElapsedMillis() < kFooterMillis || !options_.open_lake) return;
    since_forgetting_ = {};
    options_.open_lake->database().Restart();
  }

  /// Moves the journal's runs to the ledger. If this fails, they stay in the journal for the next attempt.
  void EnterRoutineRuns() try {
    if (!std::exchange(since_routine_run_, std::nullopt) || !options_.open_lake) return;
    runs::FlushJournal(*options_.open_lake);
    if (since_expiry_ && since_expiry_->ElapsedMillis() < kExpiryMillis) return;
    since_expiry_.emplace();
    runs::ExpireRoutineRuns(*options_.open_lake, NowMicros());
  } catch (const Error& error) {
    upkeep_warning_ = error.Headline();
  }

  std::shared_ptr<runs::ParentChannel> parent_owner_ = std::make_shared<runs::ParentChannel>();
  runs::ParentChannel& parent_ = *parent_owner_;
  Invocation options_;
  std::string opening_;
  bool is_expendable_ = false;
  /// The time since the oldest routine run that this worker has left in the journal.
  std::optional<Stopwatch> since_routine_run_;
  std::optional<Stopwatch> since_expiry_;
  Stopwatch since_forgetting_;
  /// Why the journal could not be entered in the ledger. The server gets this with the next job.
  std::string upkeep_warning_;
};

bool RunWorker(const NoOptions& /*options*/, const Invocation& invocation) {
  ResidentWorker(invocation).DoJobs();
  return true;
}

}  // namespace

void AddWorkerCommand(CommandList& commands) { commands.Add(runs::kWorkerCommand, "", "", RunWorker); }

}  // namespace mlv::cli
