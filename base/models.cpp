#include "base/models.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "base/text.hpp"

namespace assay {
namespace {

constexpr bool hbm = true;
constexpr bool gddr = false;

// Sources:
//   smi     nvidia-smi -q of real cards, in NVIDIA/k8s-test-infra and influxdata/telegraf
//   sheet   data sheets, as cited by stas00/ml-engineering and Lightning-AI/pytorch-lightning
//   db      reox007/RightNow-GPU-Database
//   rocm    ROCm/ROCm, docs/reference/gpu-arch-specs.rst
//   ?       in part from press reports, and not confirmed
// clang-format off
constexpr std::array<Model, 36> models{{
    // names                                architecture units MHz  GiB  GB/s  memory    W  link      source
    {"V100-SXM2-16GB",                           "sm_70",   80, 1530,  16,  900, hbm,   300, "PCIe 3", "db sheet"},
    {"V100-SXM2-32GB",                           "sm_70",   80, 1530,  32,  900, hbm,   300, "PCIe 3", "db sheet"},
    {"T4",                                       "sm_75",   40, 1590,  16,  320, gddr,   70, "PCIe 3", "db sheet smi"},
    {"A100-SXM4-40GB",                           "sm_80",  108, 1410,  40, 1555, hbm,   400, "PCIe 4", "db smi"},
    {"A100-SXM4-80GB",                           "sm_80",  108, 1410,  80, 2039, hbm,   400, "PCIe 4", "db"},
    {"A100 80GB PCIe",                           "sm_80",  108, 1410,  80, 1935, hbm,   300, "PCIe 4", "db"},
    {"A10",                                      "sm_86",   72, 1695,  24,  600, gddr,  150, "PCIe 4", "db"},
    {"A10G",                                     "sm_86",   80, 1710,  24,  600, gddr,  300, "PCIe 4", "smi ?"},
    {"A40",                                      "sm_86",   84, 1740,  48,  696, gddr,  300, "PCIe 4", "db sheet"},
    {"RTX 3090",                                 "sm_86",   82, 1695,  24,  936, gddr,  350, "PCIe 4", "db sheet"},
    {"L4",                                       "sm_89",   58, 2040,  24,  300, gddr,   72, "PCIe 4", "db sheet"},
    {"L40",                                      "sm_89",  142, 2490,  48,  864, gddr,  300, "PCIe 4", "db sheet"},
    {"L40S",                                     "sm_89",  142, 2520,  48,  864, gddr,  350, "PCIe 4", "db sheet smi"},
    {"RTX 4090",                                 "sm_89",  128, 2520,  24, 1008, gddr,  450, "PCIe 4", "db sheet"},
    {"H100 PCIe",                                "sm_90",  114, 1755,  80, 2000, hbm,   350, "PCIe 5", "db sheet"},
    {"H100 NVL",                                 "sm_90",  132, 1785,  94, 3940, hbm,   400, "PCIe 5", "db sheet"},
    {"H100 80GB HBM3|H100 SXM5 80GB|H100 SXM",   "sm_90",  132, 1980,  80, 3352, hbm,   700, "PCIe 5", "sheet smi", true},
    {"H200|H200 SXM",                            "sm_90",  132, 1980, 141, 4814, hbm,   700, "PCIe 5", "db sheet", true},
    {"H200 NVL",                                 "sm_90",  132, 1785, 141, 4800, hbm,   600, "PCIe 5", "db sheet"},
    {"GH200 480GB|GH200 120GB",                  "sm_90",  132, 1980,  96, 4000, hbm,   900, "C2C",    "sheet ?"},
    {"GH200 144G HBM3e",                         "sm_90",  132, 1980, 141, 4800, hbm,   900, "C2C",    "sheet ?"},
    {"H20",                                      "sm_90",   78, 1980,  96, 4000, hbm,   400, "PCIe 5", "?"},
    {"B200",                                     "sm_100", 148, 1965, 180, 7672, hbm,  1000, "PCIe 5", "sheet smi"},
    {"GB200",                                    "sm_100", 152, 2062, 186, 8000, hbm,  1200, "C2C",    "sheet smi ?"},
    {"B300|B300 SXM6 AC",                        "sm_103", 148, 2032, 288, 8000, hbm,  1100, "PCIe 6", "db sheet"},
    {"RTX 5090",                                 "sm_120", 170, 2407,  32, 1792, gddr,  575, "PCIe 5", "db"},
    {"RTX PRO 6000 Blackwell Workstation Edition", "sm_120", 188, 2617, 96, 1792, gddr, 600, "PCIe 5", "db"},
    {"GB10",                                     "sm_121",  48, 2418, 128,  273, gddr,  140, "none",   "db"},
    {"MI210",                                    "gfx90a", 104, 1700,  64, 1640, hbm,   300, "PCIe 4", "rocm db"},
    // Each of its two dies is a device.
    {"MI250X",                                   "gfx90a", 110, 1700,  64, 1640, hbm,   560, "PCIe 4", "rocm db sheet"},
    {"MI300X|MI300X VF",                         "gfx942", 304, 2100, 192, 5300, hbm,   750, "PCIe 5", "rocm sheet"},
    {"MI325X|MI325X VF",                         "gfx942", 304, 2100, 256, 6000, hbm,  1000, "PCIe 5", "rocm sheet"},
    {"MI355X",                                   "gfx950", 256, 2400, 288, 8000, hbm,  1400, "PCIe 5", "db sheet ?"},
    // From gfx10 on, the driver counts pairs of compute units.
    {"RX 7900 XTX",                              "gfx1100", 48, 2498,  24,  960, gddr,  355, "PCIe 4", "rocm db"},
    {"RX 7900 XT",                               "gfx1100", 42, 2394,  20,  800, gddr,  300, "PCIe 4", "db"},
    // It is sold with 8 GiB and with 16.
    {"Arc A770 Graphics",                    "intel-12.55", 512, 2400,  8,  512, gddr,  225, "PCIe 4", "db"},
}};

/// In the order of `arithmetic_units`. Other chips get no peak, not a guess. Matrices are dense, with
/// sums of 32 bits or more. Packed and dual-issued instructions count. Intel's unit is a vector engine.
const std::map<std::string_view, std::array<double, arithmetic_units.size()>> architectures{
    //                                dot special  tensor:
    //            f32  f64   f16  i32    i8  f32   f16  bf16  tf32     f8     i8  f64
    {"sm_60",    {128,  64,  256,   0,    0,  16}},
    {"sm_61",    {256,   8,    4,   0, 1024,  32}},
    {"sm_70",    {128,  64,  256, 128,  512,  16, 1024}},
    {"sm_75",    {128,   4,  256, 128,  512,  16, 1024,    0,    0,     0,  2048}},
    {"sm_80",    {128,  64,  512, 128,  512,  16, 2048, 2048, 1024,     0,  4096, 128}},
    {"sm_86",    {256,   4,  256, 128,  512,  16, 1024, 1024,  512,     0,  2048}},
    {"sm_89",    {256,   4,  256, 128,  512,  16, 1024, 1024,  512,  2048,  2048}},
    {"sm_90",    {256, 128,  512, 128,  512,  16, 4096, 4096, 2048,  8192,  8192, 256}},
    {"sm_100",   {256, 128,    0, 128,    0,  16, 8192, 8192, 4096, 16384, 16384}},
    {"sm_103",   {256,   4,    0, 128,    0,  16, 8192, 8192, 4096, 16384}},
    {"sm_120",   {256,   4,    0,   0,    0,  16, 1024, 1024,  512,  2048,  2048}},
    {"sm_121",   {256,   4,    0,   0,    0,  16}},
    {"gfx906",   {128,   0,  256}}, {"gfx908",  {128,  64,  256}}, {"gfx90a",  {256, 128,  256}},
    {"gfx942",   {256, 128,  256}}, {"gfx950",  {256, 128,  256}}, {"gfx1030", {256,  16,  512}},
    {"gfx1031",  {256,  16,  512}}, {"gfx1032", {256,  16,  512}}, {"gfx1100", {512,   0, 1024}},
    {"gfx1101",  {512,   0, 1024}}, {"gfx1102", {512,   0, 1024}}, {"gfx1200", {512,   0, 1024}},
    {"gfx1201",  {512,   0, 1024}},
    {"intel-12.0",  {16, 0, 32}}, {"intel-12.55", {16,  0, 32}}, {"intel-12.56", {16, 0, 32}},
    {"intel-12.57", {16, 0, 32}}, {"intel-12.60", {32, 32, 64}}, {"intel-20.1",  {32, 0, 64}}};
// clang-format on

std::vector<std::string> words_of(std::string_view name) {
  std::string text = lower_case(std::string(name));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  return words;
}

std::vector<std::string> telling_words_of(std::string_view name) {
  std::vector<std::string> words = words_of(name);
  for (const char* brand :
       {"nvidia", "geforce", "tesla", "amd", "instinct", "radeon", "oam", "intel", "r", "tm"})
    std::erase(words, brand);
  return words;
}

bool has_any(std::string_view name, std::initializer_list<std::string_view> words) {
  const auto own = words_of(name);
  return std::ranges::find_first_of(own, words) != own.end();
}

/// What a model keeps of its architecture's rate; 0 if it is cut to an unknown share.
double share_kept(std::string_view architecture, std::string_view name, Limit unit) {
  const bool is_f64 = unit == Limit::f64 || unit == Limit::tensor_f64;
  if (is_f64) return has_any(name, {"h800", "h20"}) ? 0 : 1;
  if (!is_tensor(unit)) return 1;
  // The GTX 16 series and the T400 to T1000 have the instructions, and no tensor cores.
  if (has_any(name, {"h20"}) || (architecture == "sm_75" && !has_any(name, {"t4", "t4g", "rtx"})))
    return 0;
  const bool is_halved = has_any(name, {"l40", "l20", "a10g"}) ||
                         (has_any(name, {"geforce"}) && unit != Limit::tensor_i8);
  return is_halved ? 0.5 : 1;
}

}  // namespace

std::span<const Model> known_models() { return models; }

const Model* model_named(std::string_view name) {
  static const auto by_words = [] {
    std::map<std::vector<std::string>, const Model*> all;
    for (const Model& model : models) {
      for (const std::string& spelling : split(std::string(model.names), '|'))
        all[telling_words_of(spelling)] = &model;
    }
    return all;
  }();
  const auto found = by_words.find(telling_words_of(name));
  return found == by_words.end() ? nullptr : found->second;
}

bool has_words(std::string_view name, std::string_view words) {
  const auto own = words_of(name);
  const auto wanted = telling_words_of(words);
  return !wanted.empty() && std::ranges::all_of(wanted, [&](const std::string& word) {
    return std::ranges::count(own, word) > 0;
  });
}

std::vector<const Model*> models_meant_by(std::string_view words) {
  if (const Model* model = model_named(words)) return {model};
  std::vector<const Model*> meant;
  for (const Model& model : models) {
    if (has_words(model.names, words)) meant.push_back(&model);
  }
  return meant;
}

double operations_per_cycle(std::string_view architecture, std::string_view name, Limit unit) {
  const auto found = architectures.find(architecture);
  if (found == architectures.end() || !is_arithmetic(unit)) return 0;
  return found->second.at(std::ranges::find(arithmetic_units, unit) - arithmetic_units.begin()) *
         share_kept(architecture, name, unit);
}

double greatest_boost(std::string_view name) {
  // A sound H100 passes its stated clock by some tenths of a percent.
  return has_any(name,
                 {"geforce", "rtx", "titan", "quadro", "t400", "t500", "t600", "t1000", "t1200"})
             ? 1.5
             : 1.01;
}

}  // namespace assay
