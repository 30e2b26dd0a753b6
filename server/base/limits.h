// What one request may ask of the server. docs/limits.md lists these beside the compiler's.
#pragma once

#include <chrono>
#include <cstddef>

namespace maskwright::server::limits {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

inline constexpr std::size_t kBodyBytes = 16 * kMebibyte;
/// Bodies of more than this are parsed one at a time, since a parsed one is many times as large.
inline constexpr std::size_t kSmallBodyBytes = kMebibyte / 4;
/// What all the large bodies that are arriving, or waiting to be parsed, may hold.
inline constexpr std::size_t kLargeBodiesBytes = 256 * kMebibyte;

inline constexpr std::size_t kSamples = 128;       ///< `n` and `best_of`.
inline constexpr std::size_t kGenerations = 2048;  ///< Prompts times samples.
inline constexpr std::size_t kTopLogprobs = 20;
inline constexpr std::size_t kTools = 512;
/// The broken parts of a tool's schema that may be forbidden. With more, the tool is left out.
inline constexpr std::size_t kToolFaults = 8;
inline constexpr std::size_t kToolNameBytes = 256;
/// A longer grammar is enforced, but left out of the prompt, where it would crowd out the rest.
inline constexpr std::size_t kShownGrammarBytes = 4096;
/// Of the reports on what was left out of a request.
inline constexpr std::size_t kWarnings = 1024;
/// Of a body that is only to be tokenised or checked, since the context does not bound it.
inline constexpr std::size_t kQueryBytes = 4 * kMebibyte;
/// Of the text that /check judges.
inline constexpr std::size_t kJudgedTextBytes = 65'536;
/// A shortest output of more tokens is left out of a check's reply.
inline constexpr std::size_t kShownShortestTokens = 4096;
/// The processor time that a check may use once it has compiled.
inline constexpr std::chrono::seconds kInspectionTime{1};
/// Of the output items that are kept in memory, for an item_reference to name.
inline constexpr std::size_t kRecentItemBytes = 32 * kMebibyte;

/// How long a connection may go without beginning a request.
inline constexpr std::chrono::seconds kIdleTime{5};
/// How long a request may take to arrive, beyond what kSlowestUpload allows for its size.
inline constexpr std::chrono::seconds kArrivalTime{30};
/// Replaces both while other connections wait for a thread.
inline constexpr std::chrono::seconds kCrowdedTime{1};
inline constexpr std::size_t kSlowestUpload = kMebibyte / 16;  ///< Bytes a second.

}  // namespace maskwright::server::limits
