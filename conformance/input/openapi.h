// Finds every schema in an OpenAPI 3 or Swagger 2 document.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "conformance/input/library.h"

namespace maskwright::conformance {

/// Also true of a file that has only `components` with `schemas`, for other documents to refer to.
bool is_openapi(const Json& json);

/// By its version. Nothing if it states none.
std::optional<Dialect> openapi_dialect(const Json& api);

struct OpenApiSchemas {
  struct Place {
    SharedDocument document;  ///< Another file, if a path or a response is kept there.
    const Json* json = nullptr;
    std::string error;  ///< If there is one, `json` is where schemas should have been.
  };

  std::vector<Place> places;  ///< In the document's order.
  Dialect dialect = Dialect::kDraft2020;
  std::vector<Skipped> skipped;
  std::vector<std::filesystem::path> other_files;  ///< That were searched.
};

/// `api` lies in `document`.
OpenApiSchemas find_schemas(Library& library, const SharedDocument& document, const Json& api,
                            const SchemaOptions& options);

}  // namespace maskwright::conformance
