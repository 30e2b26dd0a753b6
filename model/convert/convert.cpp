#include "model/convert/convert.h"

#include <utility>

#include "maskwright/error.h"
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

void add_model(const std::filesystem::path& folder, GgufWriter& writer) {
  const Network network = add_metadata(folder, writer);
  StoredTensors tensors = open_safetensors(folder);
  try {
    network.add_tensors(std::move(tensors), writer);
  } catch (const Error& error) {
    throw Error(error.code(), folder.string() + ": " + error.what());
  }
}

}  // namespace

void check_convertible(const std::filesystem::path& folder) {
  GgufWriter discarded(Precision::kFloat32);
  add_metadata(folder, discarded);
}

void check_weights(const std::filesystem::path& folder) {
  GgufWriter discarded(Precision::kFloat32);
  add_model(folder, discarded);
}

void convert_folder(const std::filesystem::path& folder, const std::filesystem::path& output,
                    Precision precision, const GgufWriter::Progress& progress) {
  GgufWriter writer(precision);
  add_model(folder, writer);
  writer.write(output, progress);
}

}  // namespace maskwright::model
