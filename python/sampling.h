// The fused sampler, for maskwright/_sampling.py, which makes the arrays.
#pragma once

#include <nanobind/nanobind.h>

namespace maskwright::python {

/// `settings` are the temperature, top-k, top-p, min-p and seed: each a number, or a vector of
/// float32 or int64. `draws` is scratch memory, and `choices` gets each row's token in the first of
/// two int32. All the arrays are where the logits are.
void sample_rows(nanobind::handle logits, nanobind::handle masks, const nanobind::tuple& settings,
                 nanobind::handle draws, nanobind::handle choices);

}  // namespace maskwright::python
