// The output is its own journal. Results are appended in the order of the input, a whole line in
// one write, so after a kill it holds the first n results and perhaps part of another. A new run
// drops that part and goes on from request n + 1.
//
// A result's id holds a hash of its request's line, so results of another input are never mistaken
// for this one's. Several slots' worth of requests run ahead of the oldest, so one long reply does
// not leave the model idle.
#include "server/batch_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <deque>
#include <fstream>
#include <optional>
#include <sstream>

#include "engine/stable_hash.h"
#include "grammar/json/fast_parser.h"
#include "grammar/json/text.h"
#include "model/system.h"
#include "server/exchange.h"

namespace maskwright::server {
namespace {

namespace fs = std::filesystem;
using grammar::json_string;

constexpr std::size_t kRequestsPerSlot = 4;
constexpr std::chrono::milliseconds kPatience(1000);

/// The 1 is the version of this scheme.
constexpr std::string_view kIdPrefix = "batch_req_1_";

std::string result_id(std::size_t line_number, std::string_view request) {
  return (std::ostringstream() << kIdPrefix << line_number << '_' << std::hex
                               << engine::stable_hash(request))
      .str();
}

std::string result_start(const std::string& id) { return R"({"id":")" + id + R"(","custom_id":)"; }

constexpr std::string_view kSuccessEnd = R"(,"error":null})";
/// Inside a JSON string, a quote follows a backslash, so a reply's own text cannot match these.
constexpr std::string_view kSteered = R"("stop_reason":"token_budget","steered":[)";
constexpr std::string_view kSteeredMessage = R"("stop_sequence":null,"steered":[)";

/// A file that is one JSON array of requests, or one request over many lines, as JSON Lines.
/// Nothing for any other file.
std::optional<std::string> document_as_lines(const fs::path& path) {
  conformance::LineReader lines(path);
  const std::optional<conformance::NumberedLine> first = lines.next();
  const std::string_view start =
      first ? first->text.substr(first->text.find_first_not_of(" \t")) : "";
  if (!start.starts_with('[') && start != "{") {
    return std::nullopt;
  }
  try {
    const grammar::JsonDocument document(conformance::read_file(path));
    if (document.root().is_object()) {
      return grammar::json_text(document.root());
    }
    std::string text;
    for (const grammar::Json& request : document.root()) {
      text += grammar::json_text(request) + "\n";
    }
    return text;
  } catch (const ConstraintError&) {
    return std::nullopt;  // Each line gets its own error.
  }
}

grammar::JsonTree parse_request(std::string_view line) {
  try {
    return grammar::parse_line(line);
  } catch (const ConstraintError& error) {
    throw Error(error.code(), "cannot read the line: " + error.reason());
  }
}

const Route& find_route(const Field& request) {
  if (request["method"].string_or("POST") != "POST") {
    request["method"].fail(R"(must be "POST")");
  }
  const auto* route = std::ranges::find(kRoutes, request["url"].string(), &Route::path);
  if (route == kRoutes.end()) {
    request["url"].fail(
        "must be /v1/chat/completions, /v1/completions, /v1/responses or /v1/messages",
        ErrorCode::kUnsupported);
  }
  return *route;
}

}  // namespace

struct BatchFile::Line {
  std::string text;
  std::size_t number = 0;
  std::string id;
  std::string custom_id = "null";  ///< As JSON.
  std::unique_ptr<Exchange> exchange;
  std::string outcome;  ///< The result's last two members, once they are known.

  void succeed(const std::string& body) { outcome = response(200, body).append(kSuccessEnd); }

  /// A line that never became a request has no response.
  void fail(const Problem& problem, bool has_response) {
    const int status = static_cast<int>(problem.status);
    const std::string message = "line " + std::to_string(number) + ": " + problem.message;
    outcome = (has_response ? response(status, error_body(problem)) : R"("response":null)") + "," +
              error_body({problem.status, message, problem.code, problem.param}).substr(1);
  }

  std::string response(int status, const std::string& body) const {
    return R"("response":{"status_code":)" + std::to_string(status) + R"(,"request_id":")" + id +
           R"(","body":)" + body + "}";
  }
};

/// The output file, locked against a second run.
class BatchFile::Results {
 public:
  explicit Results(const fs::path& path)
      : path_(path),
        descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
      throw model::io_error("write", path);
    }
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw Error(ErrorCode::kIo, "another run is writing " + path.string());
    }
  }
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;
  ~Results() { close(descriptor_); }

  void truncate(std::size_t size) const {
    if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) {
      throw model::io_error("write", path_);
    }
  }

  void append(std::string_view line) const {
    while (!line.empty()) {
      const ssize_t written = write(descriptor_, line.data(), line.size());
      if (written < 0 && errno != EINTR) {
        throw model::io_error("write", path_);
      }
      line.remove_prefix(std::max<ssize_t>(written, 0));
    }
  }

 private:
  fs::path path_;
  int descriptor_;
};

BatchFile::BatchFile(const fs::path& input, const fs::path& output)
    : input_path_(input), output_path_(output) {
  std::error_code error;
  const fs::file_status status = fs::status(input, error);
  if (!fs::is_regular_file(status)) {  // It is read more than once.
    throw error ? Error(ErrorCode::kIo, "cannot read " + input.string() + ": " + error.message())
                : Error(ErrorCode::kInvalid, input.string() + " is not a regular file");
  }
  rewritten_input_ = document_as_lines(input);
  for (rewind(0); input_->next();) {
    ++progress_.total;
  }
  rewind(0);
  results_ = std::make_unique<Results>(output);
  if (fs::is_regular_file(output)) {
    resume();
  }
}

BatchFile::~BatchFile() = default;

void BatchFile::rewind(std::size_t requests_before) {
  using conformance::LineReader;
  input_ = rewritten_input_ ? std::make_unique<LineReader>(std::string_view(*rewritten_input_))
                            : std::make_unique<LineReader>(input_path_);
  for (std::size_t i = 0; i < requests_before; ++i) {
    input_->next();
  }
}

bool BatchFile::read(Line& line) {
  const std::optional<conformance::NumberedLine> next = input_->next();
  if (next) {
    line.text = next->text;
    line.number = next->number;
    line.id = result_id(line.number, line.text);
  }
  return next.has_value();
}

void BatchFile::resume() {
  std::ifstream earlier(output_path_, std::ios::binary);
  if (!earlier) {
    throw model::io_error("read", output_path_);
  }
  std::size_t whole_bytes = 0;
  for (std::string result; std::getline(earlier, result); whole_bytes += result.size() + 1) {
    Line line;
    const std::string start = read(line) ? result_start(line.id) : "";
    const bool is_cut = earlier.eof();
    if (start.empty() || !(result.starts_with(start) || (is_cut && start.starts_with(result)))) {
      throw Error(ErrorCode::kInvalid, "line " + std::to_string(progress_.done + 1) + " of " +
                                           output_path_.string() + " is not a result for " +
                                           input_path_.string() +
                                           "; choose another --output, or remove it");
    }
    if (is_cut) {
      rewind(progress_.done);
      results_->truncate(whole_bytes);
      return;
    }
    // Inside a JSON string, a quote follows a backslash, so this finds the member itself.
    const std::size_t id_end = result.find(R"(,"response":)", start.size());
    custom_ids_.insert(result.substr(start.size(), id_end - start.size()));
    count(result);
  }
}

void BatchFile::count(std::string_view result) {
  ++progress_.done;
  if (!result.ends_with(kSuccessEnd)) {
    ++progress_.failed;
  } else if (result.find(kSteered) != result.npos || result.find(kSteeredMessage) != result.npos) {
    ++progress_.steered;
  }
}

void BatchFile::start(Line& line, ChatService& service, const RequestDefaults& defaults) {
  bool is_request = false;
  try {
    const grammar::JsonTree json = parse_request(line.text);
    if (!json->is_object()) {
      throw Error(ErrorCode::kInvalid, "the line must be a JSON object");
    }
    const Field root(*json);
    line.custom_id = json_string(root["custom_id"].string());
    if (!custom_ids_.insert(line.custom_id).second) {
      root["custom_id"].fail("is also that of an earlier line");
    }
    const Route& route = find_route(root);
    const Field body = root["body"].as_root();
    is_request = true;
    ApiRequest request = route.read(body, defaults);
    if (request.reply.stream) {
      body["stream"].fail("cannot be true in a batch");
    }
    line.exchange =
        std::make_unique<Exchange>(service, service.model().name(), route, std::move(request));
  } catch (const std::exception&) {
    line.fail(diagnose(std::current_exception()), is_request);
  }
}

void BatchFile::run(ChatService& service, const RequestDefaults& defaults,
                    const std::function<void()>& on_line) {
  const std::size_t window = kRequestsPerSlot * service.model().capacity().sequences;
  for (std::deque<Line> running;; running.pop_front()) {
    for (Line line; running.size() < window && read(line); line = {}) {
      start(running.emplace_back(std::move(line)), service, defaults);
    }
    if (running.empty()) {
      return;
    }
    Line& line = running.front();
    try {
      while (line.outcome.empty()) {
        if (const std::optional<std::string> body = line.exchange->poll(kPatience)) {
          line.succeed(*body);
        }
      }
    } catch (const std::exception&) {
      line.fail(diagnose(std::current_exception()), true);
    }
    results_->append(result_start(line.id) + line.custom_id + "," + line.outcome + "\n");
    count(line.outcome);
    on_line();
  }
}

}  // namespace maskwright::server
