#include "maskwright/apply_mask.h"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

namespace maskwright {
namespace {

TEST(ApplyMask, KeepsOnlyAllowedLogits) {
  std::vector<float> logits = {1, 2, 3};
  apply_mask(logits, std::vector<std::uint32_t>{0b101});
  EXPECT_THAT(logits, testing::ElementsAre(1, -INFINITY, 3));
}

}  // namespace
}  // namespace maskwright
