// NumPy arrays and DLPack tensors as masks and logits, checked and never copied.
#pragma once

#include <nanobind/nanobind.h>

#include "maskwright/batch_filler.h"
#include "python/guarded_matcher.h"

namespace maskwright::python {

/// Call once, before the others.
void import_numpy();

void fill_mask(GuardedMatcher& matcher, nanobind::handle mask);

std::size_t fill_draft_masks(GuardedMatcher& matcher, std::span<const TokenId> draft,
                             nanobind::handle masks);

/// Releases the GIL while it fills.
void fill_masks(const BatchFiller& filler, const nanobind::iterable& matchers,
                nanobind::handle masks);

/// `rows` is None, or lists the rows to mask.
void apply_masks(nanobind::handle logits, nanobind::handle masks, nanobind::handle rows);

}  // namespace maskwright::python
