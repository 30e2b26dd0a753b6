// A request has one thread from its first byte to its last. That thread checks the key, reads the
// body, takes a place in the queue, compiles, and then polls the generation, so that it notices a
// client that has left or a server that is stopping.
#include "server/http/http_server.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <exception>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <string_view>
#include <system_error>
#include <utility>

#include "server/base/api_error.h"
#include "server/base/limits.h"
#include "server/check_route.h"
#include "server/exchange.h"
#include "server/http/admission.h"
#include "server/http/metrics.h"
#include "server/http/origins.h"
#include "server/http/paced_server.h"
#include "server/http/playground.h"
#include "server/http/request_log.h"
#include "server/token_routes.h"

namespace maskwright::server {
namespace {

using httplib::Request;
using httplib::Response;
using LogEntry = RequestLog::Entry;
using Query = std::function<std::string(const Field& body, const Request& request)>;
using Routing = httplib::Server::HandlerResponse;

constexpr const char* kJson = "application/json";
constexpr const char* kDisconnected = "disconnected";

/// How often a request that has nothing to send checks that its client is still there.
constexpr std::chrono::milliseconds kPatience(50);

/// Threads beyond those that a full queue holds: for refusals, probes and idle connections.
constexpr std::size_t kSpareThreads = 48;

/// Takes a time that depends only on the length of `guess`.
bool equals_secret(std::string_view guess, std::string_view secret) {
  volatile std::size_t difference = guess.size() ^ secret.size();
  for (std::size_t i = 0; i < guess.size(); ++i) {
    difference = difference | static_cast<unsigned char>(guess[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

std::string bearer_token(const Request& request) {
  const std::string scheme = "bearer ";
  const std::string header = request.get_header_value("Authorization");
  const bool is_bearer = strncasecmp(header.c_str(), scheme.c_str(), scheme.size()) == 0;
  return is_bearer ? header.substr(scheme.size()) : "";
}

/// Anthropic's clients send the second header, and some send both.
bool has_key(const Request& request, const std::string& key) {
  return equals_secret(bearer_token(request), key) ||
         equals_secret(request.get_header_value("x-api-key"), key);
}

/// Empty for any other path, which is the client's text and so stays out of the log.
std::string_view known_route(const Request& request) {
  if (const auto* route = std::ranges::find(kRoutes, request.path, &Route::path);
      route != kRoutes.end()) {
    return route->path;
  }
  if (request.path == kCheckPath) return kCheckPath;
  const auto* route = std::ranges::find(kTokenRoutes, request.path, &TokenRoute::path);
  return route != kTokenRoutes.end() ? route->path : "";
}

void send(const Problem& problem, const Request& request, Response& response) {
  const bool is_anthropic =
      request.path.starts_with("/v1/messages") || request.has_header("anthropic-version");
  response.status = static_cast<int>(problem.status);
  response.set_content(is_anthropic ? anthropic_error_body(problem) : error_body(problem), kJson);
  if (problem.status == Status::kTooManyRequests) {
    response.set_header("Retry-After", "1");
  }
}

/// For the errors that httplib raises itself, which have only a status.
Problem explain(const Request& request, Status status) {
  if (status == Status::kNotFound) {
    return {status, "there is no route " + request.method + " " + request.path, "unknown_url"};
  }
  if (status == Status::kTooLarge) {
    return {status,
            "the request body is larger than " +
                std::to_string(limits::kBodyBytes / limits::kMebibyte) + " MiB",
            "limit"};
  }
  return {status, httplib::status_message(static_cast<int>(status))};
}

/// Read by hand, because httplib would take the body of a plain `curl -d` for a short form.
class Body {
 public:
  /// A large body holds a place in `uploads` for each kSmallBodyBytes of it.
  Body(const Request& request, const httplib::ContentReader& reader, const Response& response,
       Admission& uploads) {
    std::exception_ptr refusal;
    const auto append = [&](const char* data, std::size_t size) {
      try {
        if (!refusal) text_.append(data, size);
        while (!refusal && text_.size() > (places_.size() + 1) * limits::kSmallBodyBytes) {
          places_.emplace_back(uploads, 1);
        }
      } catch (const ApiError&) {
        refusal = std::current_exception();  // The rest is still read, or the reply could be lost.
      }
      return true;
    };
    if (request.is_multipart_form_data() || !reader(append)) {
      if (response.status == static_cast<int>(Status::kTooLarge)) {
        throw ApiError(explain(request, Status::kTooLarge));
      }
      throw Error(ErrorCode::kInvalid, "the request body must be one complete JSON object");
    }
    if (refusal) std::rethrow_exception(refusal);
  }

  const std::string& text() const { return text_; }
  bool is_large() const { return !places_.empty(); }

 private:
  std::string text_;
  std::list<Admission::Ticket> places_;
};

/// A request that has been let in.
struct Admitted {
  Admitted(Admission& admission, ChatService& service, const std::string& model_name,
           const Route& route, ApiRequest request)
      : ticket(admission,
               request.chat.samples * std::max<std::size_t>(request.chat.raw_prompts.size(), 1)),
        streams(request.reply.stream),
        exchange(service, model_name, route, std::move(request)) {}

  Admission::Ticket ticket;
  bool streams;
  Exchange exchange;
};

}  // namespace

class HttpServer::Impl {
 public:
  explicit Impl(ServerOptions options)
      : options_(std::move(options)),
        origins_(options_.allowed_origins),
        log_(options_.request_log),
        admission_(options_.parallel + options_.max_queue),
        http_(options_.parallel + options_.max_queue + kSpareThreads) {
    if (options_.api_key && options_.api_key->empty()) {
      throw Error(ErrorCode::kInvalid, "the API key is empty");
    }
    options_.defaults.recent_items = &recent_items_;
    configure();
    add_routes();
    bind();
    listener_ = std::async(std::launch::async, [this] { http_.listen_after_bind(); });
    http_.wait_until_ready();
  }

  std::string url() const {
    const bool ipv6 = options_.host.find(':') != std::string::npos;
    return "http://" + (ipv6 ? "[" + options_.host + "]" : options_.host) + ":" +
           std::to_string(options_.port);
  }

  void serve(std::unique_ptr<ChatModel> model) {
    name_ = options_.served_model_name.value_or(model->name());
    options_.defaults.sampling = model->default_sampling();
    service_ = std::make_unique<ChatService>(std::move(model), options_.cache_bytes);
    ready_ = true;
  }

  bool is_listening() const { return http_.is_running(); }

  bool drain(std::chrono::milliseconds patience) {
    admission_.close();
    return admission_.wait_until_empty(patience);
  }

  void stop() {
    admission_.close();
    is_stopping_ = true;
    http_.stop();
    listener_.wait();
  }

 private:
  void configure() {
    // Not httplib's SO_REUSEPORT, with which a second server would silently share the port.
    http_.set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    });
    http_.set_tcp_nodelay(true);
    http_.set_payload_max_length(limits::kBodyBytes);
    http_.set_exception_handler(
        [this](const Request& request, Response& response, const std::exception_ptr& error) {
          refuse(diagnose(error), request, response);
        });
    http_.set_error_handler([this](const Request& request, Response& response) {
      if (response.body.empty()) {
        refuse(explain(request, static_cast<Status>(response.status)), request, response);
      }
    });
    http_.set_pre_routing_handler(
        [this](const Request& request, Response& response) { return guard(request, response); });
    http_.set_post_routing_handler([this](const Request& request, Response& response) {
      origins_.add_headers(request, response);
    });
  }

  void add_routes() {
    http_.Get("/health", [](const Request&, Response& response) {
      response.set_content(R"({"status":"ok"})", kJson);
    });
    http_.Get("/v1/models", [this](const Request&, Response& response) {
      response.set_content(model_list_body(name_, started_), kJson);
    });
    http_.Get("/v1/models/(.+)", [this](const Request& request, Response& response) {
      check_model(request.matches[1]);
      response.set_content(model_body(name_, started_), kJson);
    });
    http_.Get("/metrics", [this](const Request&, Response& response) {
      const std::lock_guard lock(mutex_);
      response.set_content(metrics_text(service_->stats(), replies_),
                           "text/plain; version=0.0.4; charset=utf-8");
    });
    for (const Route& route : kRoutes) {
      http_.Post(std::string(route.path), [this, &route](const Request& request, Response& response,
                                                         const httplib::ContentReader& reader) {
        attempt(request, response, [&](const std::shared_ptr<LogEntry>& entry) {
          const auto admitted = admit(route, request, Body(request, reader, response, uploads_));
          answer(admitted, entry, request, response);
        });
        const std::lock_guard lock(mutex_);
        ++replies_[response.status];
      });
    }
    for (const TokenRoute& route : kTokenRoutes) {
      add_query(route.path, "tokenised", [this, &route](const Field& body, const Request&) {
        return route.answer(body, options_.defaults, *service_);
      });
    }
    add_query(kCheckPath, "checked", [this](const Field& body, const Request& request) {
      return check_constraints(body, options_.defaults, *service_, [&] { check_wanted(request); });
    });
  }

  /// Adds a route that answers without running the model. `action` is what it does to a body.
  void add_query(std::string_view path, const char* action, const Query& query) {
    http_.Post(std::string(path), [this, action, query](const Request& request, Response& response,
                                                        const httplib::ContentReader& reader) {
      attempt(request, response, [&](const std::shared_ptr<LogEntry>& /*entry*/) {
        const Body body(request, reader, response, uploads_);
        response.set_content(answer(query, action, request, body), kJson);
      });
    });
  }

  /// A stream keeps its entry, and so is logged when it ends.
  template <class Answer>
  void attempt(const Request& request, Response& response, const Answer& give_answer) {
    const auto entry = std::make_shared<LogEntry>(log_, known_route(request));
    try {
      give_answer(entry);
      response.status = httplib::StatusCode::OK_200;
    } catch (const std::exception&) {
      const Problem problem = diagnose(std::current_exception());
      entry->refuse(problem);
      send(problem, request, response);
    }
  }

  /// For a request that no route has taken up.
  void refuse(const Problem& problem, const Request& request, Response& response) {
    if (request.path != "/health") LogEntry(log_, known_route(request)).refuse(problem);
    send(problem, request, response);
  }

  void bind() {
    errno = 0;
    const int port = options_.port == 0 ? http_.bind_to_any_port(options_.host)
                     : http_.bind_to_port(options_.host, options_.port) ? options_.port
                                                                        : -1;
    if (port >= 0) {
      options_.port = port;
      return;
    }
    const int cause = errno;
    std::string reason = "this machine has no such address";
    if (cause == EADDRINUSE) {
      reason = "the port is in use; stop the program that holds it, or choose another with --port";
    } else if (cause == EACCES) {
      reason = "permission denied";
    }
    throw Error(ErrorCode::kIo, "cannot listen on " + url() + ": " + reason);
  }

  Routing guard(const Request& request, Response& response) {
    if (serve_playground(request, response)) return Routing::Handled;
    if (origins_.is_preflight(request)) {
      response.status = httplib::StatusCode::NoContent_204;
    } else if (options_.api_key && request.path != "/health" &&
               !has_key(request, *options_.api_key)) {
      response.set_header("WWW-Authenticate", "Bearer");
      refuse(
          {Status::kUnauthorized,
           R"(the API key is missing or wrong; send it as "Authorization: Bearer KEY" or "x-api-key: KEY")",
           "invalid_api_key"},
          request, response);
    } else if (!ready_) {
      refuse({Status::kUnavailable, "the model is still loading", "model_not_ready"}, request,
             response);
    } else if (request.path == "/health" && admission_.is_closed()) {
      refuse(shutting_down(), request, response);
    } else {
      return Routing::Unhandled;
    }
    return Routing::Handled;
  }

  void check_model(const std::string& name) const {
    if (name != name_) {
      throw ApiError({Status::kNotFound,
                      "the model \"" + name + "\" is not served here; \"" + name_ + "\" is",
                      "model_not_found", "model"});
    }
  }

  void check_running() const {
    if (is_stopping_) {
      throw ApiError(shutting_down());
    }
  }

  void check_wanted(const Request& request) const {
    if (request.is_connection_closed()) {
      throw ApiError(
          {Status::kBadRequest, "the client closed its side of the connection", kDisconnected});
    }
    check_running();
  }

  std::shared_ptr<Admitted> admit(const Route& route, const Request& request, const Body& body) {
    std::unique_lock turn(large_bodies_, std::defer_lock);
    if (body.is_large()) turn.lock();
    check_running();
    ApiRequest asked =
        route.read(Field(parse_json(body.text(), "the request body").root()), options_.defaults);
    if (options_.served_model_name && asked.model) {
      check_model(*asked.model);
    }
    asked.chat.check_wanted = [&] { check_wanted(request); };
    return std::make_shared<Admitted>(admission_, *service_, name_, route, std::move(asked));
  }

  std::string answer(const Query& query, const std::string& action, const Request& request,
                     const Body& body) {
    if (body.text().size() > limits::kQueryBytes) {
      throw ApiError({Status::kTooLarge,
                      "a body that is only to be " + action + " may have " +
                          std::to_string(limits::kQueryBytes / limits::kMebibyte) + " MiB",
                      "limit"});
    }
    const Admission::Ticket ticket(admission_, 1);
    std::unique_lock turn(large_bodies_, std::defer_lock);
    if (body.is_large()) turn.lock();
    check_running();
    const grammar::JsonDocument document = parse_json(body.text(), "the request body");
    const Field root(document.root());
    if (options_.served_model_name && root["model"]) {
      check_model(root["model"].string());
    }
    return query(root, request);
  }

  void answer(const std::shared_ptr<Admitted>& admitted, const std::shared_ptr<LogEntry>& entry,
              const Request& request, Response& response) const {
    if (admitted->streams) {
      entry->is_stream = true;
      entry->code = kDisconnected;  // Until the stream has been sent.
      response.set_header("Cache-Control", "no-cache");
      response.set_chunked_content_provider(
          "text/event-stream", [this, admitted, entry](std::size_t, httplib::DataSink& sink) {
            return stream(admitted->exchange, *entry, sink);
          });
      return;
    }
    std::optional<std::string> reply;
    while (!reply) {
      check_wanted(request);
      reply = admitted->exchange.poll(kPatience);
      entry->usage = admitted->exchange.usage();
    }
    response.set_content(std::move(*reply), kJson);
  }

  /// Returns false if the client has gone.
  bool stream(Exchange& exchange, LogEntry& entry, httplib::DataSink& sink) const {
    std::string events = exchange.reply().opening();
    std::string code;
    const auto flush = [&] {
      entry.usage = exchange.usage();
      return events.empty() ? sink.is_writable() : sink.write(events.data(), events.size());
    };
    try {
      for (; !exchange.is_finished(); events = exchange.poll_events(kPatience)) {
        if (!flush()) {
          return false;
        }
        check_running();
      }
    } catch (const std::exception&) {
      const Problem problem = diagnose(std::current_exception());
      events = exchange.reply().failure(problem);
      code = problem.code;
    }
    const bool sent = flush();
    if (sent) entry.code = code;
    sink.done();
    return sent;
  }

  ServerOptions options_;
  Origins origins_;
  RequestLog log_;
  RecentItems recent_items_{limits::kRecentItemBytes};
  std::int64_t started_ = unix_time();
  Admission admission_;
  Admission uploads_{limits::kLargeBodiesBytes / limits::kSmallBodyBytes};
  std::mutex large_bodies_;
  std::atomic<bool> is_stopping_ = false;

  std::mutex mutex_;
  std::map<int, std::uint64_t> replies_;

  // Handlers read these two only after they have seen `ready_`.
  std::string name_;
  std::unique_ptr<ChatService> service_;
  std::atomic<bool> ready_ = false;

  PacedServer http_;
  std::future<void> listener_;
};

HttpServer::HttpServer(ServerOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}

HttpServer::~HttpServer() { impl_->stop(); }

std::string HttpServer::url() const { return impl_->url(); }

void HttpServer::serve(std::unique_ptr<ChatModel> model) { impl_->serve(std::move(model)); }

bool HttpServer::is_listening() const { return impl_->is_listening(); }

bool HttpServer::drain(std::chrono::milliseconds patience) { return impl_->drain(patience); }

}  // namespace maskwright::server
