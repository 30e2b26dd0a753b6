// AddressSanitizer's hooks. They are null in a program that is linked without it.
#pragma once

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): these are its names.
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, std::size_t bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t bytes);
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* stack,
                                                  std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_stack,
                                                   std::size_t* old_bytes);
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
