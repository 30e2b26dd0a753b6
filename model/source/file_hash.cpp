#include "model/source/file_hash.h"

#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/progress_bar.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::size_t kSha256Digits = 64;
constexpr std::size_t kSha1Digits = 40;
constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

void expect_success(bool succeeded) {
  if (!succeeded) throw Error(ErrorCode::kInternal, "OpenSSL cannot compute a hash");
}

std::string digest(const EVP_MD* algorithm, std::string_view prefix, const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw io_error("read", path);
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  expect_success(state && EVP_DigestInit_ex(state.get(), algorithm, nullptr) == 1 &&
                 EVP_DigestUpdate(state.get(), prefix.data(), prefix.size()) == 1);

  ProgressBar bar("Checking its hash");
  const std::uint64_t total = fs::file_size(path);
  std::vector<char> chunk(kChunkBytes);
  for (std::uint64_t done = 0; file; bar.update(done, total)) {
    file.read(chunk.data(), std::ssize(chunk));
    if (file.bad()) throw io_error("read", path);
    expect_success(EVP_DigestUpdate(state.get(), chunk.data(), file.gcount()) == 1);
    done += file.gcount();
  }

  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  expect_success(EVP_DigestFinal_ex(state.get(), bytes.data(), &size) == 1);
  std::string hex;
  for (const unsigned char byte : std::span(bytes).first(size)) {
    hex += {kHexDigits[byte / 16], kHexDigits[byte % 16]};
  }
  return hex;
}

}  // namespace

bool is_file_hash(std::string_view text) {
  return (text.size() == kSha256Digits || text.size() == kSha1Digits) &&
         text.find_first_not_of(kHexDigits) == std::string_view::npos;
}

bool has_hash(const fs::path& file, std::string_view hash) {
  if (hash.size() == kSha256Digits) return digest(EVP_sha256(), "", file) == hash;
  const std::string git_header = "blob " + std::to_string(fs::file_size(file)) + '\0';
  // A mirror's ETag may be the SHA-1 of the bytes alone.
  return digest(EVP_sha1(), git_header, file) == hash || digest(EVP_sha1(), "", file) == hash;
}

}  // namespace maskwright::model
