// The output items of the latest responses, which a later request may name in place of resending.
#pragma once

#include <cstddef>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace maskwright::server {

/// In memory only. When it is full, the item that was used longest ago goes. Safe to share between
/// threads.
class RecentItems {
 public:
  explicit RecentItems(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// `id` is new.
  void add(const std::string& id, std::string json);
  std::optional<std::string> find(const std::string& id);

 private:
  struct Item {
    std::string id;
    std::string json;
  };

  std::size_t most_bytes_;
  std::mutex mutex_;
  std::size_t bytes_ = 0;
  std::list<Item> items_;  ///< The last to be used is last.
  std::unordered_map<std::string, std::list<Item>::iterator> places_;
};

}  // namespace maskwright::server
