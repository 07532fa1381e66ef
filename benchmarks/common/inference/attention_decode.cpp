// Attention from one new token of each sequence, over its cache of keys and values.
#include "benchmarks/common/inference/attention.hpp"
#include "benchmarks/common/inference/product_plan.hpp"

namespace assay::inference {

namespace {

// `llm` has no knobs for its attention, and takes these.
constexpr std::size_t usual_group = 256;

/// Tensor cores need few, and each more group adds its start and its end to the time.
std::size_t usual_work_items(const Params& p) { return uses_tensor_cores(p) ? 256 : 1024; }

std::size_t groups_at_once(const Params& p, std::size_t group) {
  return p.info().compute_units * ceil_div(p.knob_or("work_items", usual_work_items(p)), group);
}

const Program& decoding_program(Setup& s, std::size_t head, std::size_t group, bool is_one_launch) {
  s.needs_group_size(group);
  Defines defines{{"HEAD", head}, {"ATTENDERS", group}, {"TENSOR_CORES", uses_tensor_cores(s)}};
  if (is_one_launch) defines.emplace_back("RESIDENT", 1);
  return s.program("decoding.cl", defines);
}

}  // namespace

Decoding::Decoding(Setup& s, std::size_t heads, std::size_t length, std::size_t head)
    : heads_(heads),
      length_(length),
      head_(head),
      group_(uses_tensor_cores(s) ? s.knob_or("group", usual_group) : head),
      splits_(std::clamp<std::size_t>(groups_at_once(s, group_) / heads, 1, ceil_div(length, 64))),
      groups_(heads * splits_),
      attend_(decoding_program(s, head, group_, wants_one_launch(s)).kernel("attend_in_parts")),
      parts_(s.scratch<f32>({heads, splits_, part_floats(head)})) {
  if (wants_one_launch(s)) {
    groups_ = ceil_div(groups_, ceil_div(groups_, groups_at_once(s, group_)));  // with equal shares
  } else {
    merge_ = decoding_program(s, head, group_, false).kernel("merge");
  }
}

void Decoding::operator()(const Buffer<bf16>& out, const Buffer<bf16>& queries,
                          const Buffer<bf16>& keys, const Buffer<bf16>& values,
                          std::size_t first_head) const {
  const auto first = static_cast<u32>(first_head);
  const auto splits = static_cast<u32>(splits_);
  attend_(Grid::of_groups(groups_, group_), out, parts_, queries, keys, values, first,
          static_cast<u32>(length_), splits, static_cast<u32>(heads_ * splits_));
  if (merge_)
    (*merge_)(Grid::covering(heads_ * queries_for_a_head * head_ / 2, 32).divisible(), out, parts_,
              first, splits);
}

Trial decode_attention(Setup& s) {
  constexpr std::size_t key_heads = 8, head = 128;
  const std::size_t heads = s.size("batch") * key_heads;
  const Decoding decoding(s, heads, s.size("length"), head);
  const AttentionProblem problem(s, {heads, s.size("length"), head, Decoding::queries_for_a_head,
                                     Decoding::queries_for_a_head});
  const double bytes = problem.keys.bytes() + problem.values.bytes();
  return {.work = {.bytes = bytes, .flops = Decoding::queries_for_a_head * bytes},
          .run = [=] { decoding(problem.out, problem.queries, problem.keys, problem.values); },
          .check = [=] { problem.check(false); },
          .label = uses_tensor_cores(s) ? on_tensor_cores : ""};
}

ASSAY_WORKLOAD("attention/decode/bf16", decode_attention)
    .describe(
        "Attends from one new token of each sequence, with 32 query heads on 8 heads of keys.")
    .axis("batch", sizes(1, 8, 8).swept(1, 64, 4).tested({3}).within(between(1, 64_Ki)))
    .axis("length",
          sizes(24, 4_Ki, 8_Ki).swept(1_Ki, 64_Ki, 4).tested({1, 601}).within(between(1, 16_Mi)))
    .without_transfers()
    .with(mma_or_plain_knob)
    .knob("launch_path", launch_path_meaning, one_of({1, 2}),
          [](const Params& p) -> std::size_t { return uses_tensor_cores(p) ? 1 : 0; })
    .knob("group", "work-items in a group, with tensor cores", one_of({64, 128, 256}),
          [](const Params& p) -> std::size_t {
            return !uses_tensor_cores(p)   ? 0
                   : p.size("batch") <= 16 ? usual_group
                                           : usual_group / 2;
          })
    .knob("work_items", "work-items for each compute unit", multiples_of(64, 4096),
          usual_work_items);

}  // namespace assay::inference
