// NumPy arrays and DLPack tensors as masks and logits, checked and never copied.
#pragma once

#include <nanobind/nanobind.h>

#include "maskwright/matcher.h"

namespace maskwright::python {

/// Call once, before the others.
void import_numpy();

void fill_mask(Matcher& matcher, nanobind::handle mask);

void apply_masks(nanobind::handle logits, nanobind::handle masks);

}  // namespace maskwright::python
