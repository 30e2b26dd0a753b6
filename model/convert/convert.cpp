#include "model/convert/convert.h"

#include "model/convert/json.h"
#include "model/convert/network.h"
#include "model/convert/safetensors.h"
#include "model/convert/tokenizer.h"

namespace maskwright::model {
namespace {

Network add_metadata(const std::filesystem::path& folder, GgufWriter& writer) {
  Network network(Json::read(folder / "config.json"));
  network.add_settings(writer);
  add_tokenizer(folder, network.vocabulary_size(), writer);
  return network;
}

}  // namespace

void check_convertible(const std::filesystem::path& folder) {
  GgufWriter discarded(Precision::kFloat32);
  add_metadata(folder, discarded);
}

void convert_folder(const std::filesystem::path& folder, const std::filesystem::path& output,
                    Precision precision, const GgufWriter::Progress& progress) {
  GgufWriter writer(precision);
  add_metadata(folder, writer).add_tensors(open_safetensors(folder), writer);
  writer.write(output, progress);
}

}  // namespace maskwright::model
