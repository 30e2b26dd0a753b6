#include "server/protocol/recent_items.h"

#include <utility>

namespace maskwright::server {

void RecentItems::add(const std::string& id, std::string json) {
  const std::lock_guard lock(mutex_);
  bytes_ += json.size();
  places_[id] = items_.insert(items_.end(), {id, std::move(json)});
  for (; bytes_ > most_bytes_; items_.pop_front()) {
    bytes_ -= items_.front().json.size();
    places_.erase(items_.front().id);
  }
}

std::optional<std::string> RecentItems::find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto place = places_.find(id);
  if (place == places_.end()) return std::nullopt;
  items_.splice(items_.end(), items_, place->second);
  return place->second->json;
}

}  // namespace maskwright::server
