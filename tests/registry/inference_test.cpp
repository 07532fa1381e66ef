// The language models' kernels on their other paths, and the whole model against a plain one.
#include <complex>
#include <numeric>

#include "benchmarks/common/inference/llm.hpp"
#include "tests/registry/on_each_backend.hpp"
#include "tests/support/null_device.hpp"

namespace assay::test::inference_tests {

using inference::Weights;
using inference::llm::Model;
using inference::llm::State;
using Vector = std::vector<double>;

/// The model as a textbook has it, in double precision and with nothing rounded on the way.
struct PlainModel {
  static Vector times(const Weights& weights, const Vector& x) {
    return tabulate(weights.rows, [&](std::size_t row) {
      return std::inner_product(x.begin(), x.end(), weights.row(row).begin(), 0.0);
    });
  }

  Vector normed(const Vector& x, std::size_t place) const {
    const double mean =
        std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / static_cast<double>(x.size());
    return tabulate(x.size(), [&](std::size_t i) {
      return x[i] / std::sqrt(mean + 1e-5) * state.gains.at(place * x.size() + i);
    });
  }

  void rotate(Vector& heads) const {
    for (std::size_t i = 0; i < model.query_width() + model.key_width(); i += 2) {
      const double share = static_cast<double>(i % model.head) / static_cast<double>(model.head);
      const auto turned =
          std::complex(heads[i], heads[i + 1]) *
          std::polar(1.0, static_cast<double>(model.length - 1) / std::pow(5e5, share));
      heads[i] = turned.real();
      heads[i + 1] = turned.imag();
    }
  }

  Vector attended(const Vector& heads, std::size_t layer) const {
    const std::size_t d = model.head;
    Vector out(model.query_width());
    for (std::size_t query = 0; query < 4 * model.key_heads; ++query) {
      const auto cached = [&](const Input<bf16>& cache, std::size_t newest, std::size_t key,
                              std::size_t i) -> double {
        if (key + 1 == model.length) return heads[newest + query / 4 * d + i];
        return cache.at(((layer * model.key_heads + query / 4) * model.length + key) * d + i);
      };
      const Vector weights = tabulate(model.length, [&](std::size_t key) {
        double score = 0;
        for (std::size_t i = 0; i < d; ++i)
          score += heads[query * d + i] * cached(state.keys, model.query_width(), key, i);
        return std::exp(score / std::sqrt(d));
      });
      const double total = std::reduce(weights.begin(), weights.end());
      for (std::size_t key = 0; key < model.length; ++key) {
        for (std::size_t i = 0; i < d; ++i)
          out[query * d + i] +=
              weights[key] / total *
              cached(state.values, model.query_width() + model.key_width(), key, i);
      }
    }
    return out;
  }

  Vector logits() const {
    Vector x =
        tabulate(model.width, [&](std::size_t i) -> double { return state.embedding.at(i); });
    const auto add = [&](const Vector& more) {
      std::ranges::transform(x, more, x.begin(), std::plus());
    };
    for (std::size_t layer = 0; layer < model.layers; ++layer) {
      const auto [to_heads, from_heads, up, down] = model.layer(layer);
      Vector heads = times(to_heads, normed(x, 2 * layer));
      rotate(heads);
      add(times(from_heads, attended(heads, layer)));
      const Vector pairs = times(up, normed(x, 2 * layer + 1));
      add(times(down, tabulate(model.hidden, [&](std::size_t i) {
                  return pairs[2 * i] / (1 + std::exp(-pairs[2 * i])) * pairs[2 * i + 1];
                })));
    }
    return times(model.to_words(), normed(x, 2 * model.layers));
  }

  Model model;
  State state;
};

double distance(const std::vector<f32>& got, const Vector& exact) {
  double error = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) error += std::pow(got[i] - exact[i], 2);
  return std::sqrt(error / std::inner_product(exact.begin(), exact.end(), exact.begin(), 0.0));
}

class Inference : public OnEachBackend {
 protected:
  struct Prepared {
    Model model;
    State state;
    Trial trial;
  };

  Prepared tiny_model(const std::string& type) {
    const Params params = find_case(*device, "llm/decode/" + type).params(device->info(), {});
    assay::Setup setup(params, *device);
    const auto [state, trial] =
        inference::llm::decoder(setup, device->info().compute_capability == 90);
    return {Model(params), state, setup.complete(trial)};
  }

  void expect_right(const std::string& filter, const AxisValues& axes, const KnobValues& knobs) {
    EXPECT_NO_THROW(
        run_and_check(*device, prepare_case(*device, filter, axes, {.overrides = knobs}), 2))
        << filter << " " << text_of(knobs);
  }
};

TEST_P(Inference, TheTinyModelAgreesWithAPlainOneInDoublePrecision) {
  for (const std::string type : {"bf16", "i4"}) {
    const auto [model, state, trial] = tiny_model(type);
    run_and_check(*device, trial);
    PlainModel plain{model, state};
    const Vector exact = plain.logits();
    EXPECT_LT(distance(state.logits.read(), exact), 0.01) << type;
    EXPECT_NEAR(exact.at(state.token.read()[0]), std::ranges::max(exact), 0.03);
    // So slight a change as another place in the sequence is beyond that bound.
    --plain.model.length;
    EXPECT_GT(distance(state.logits.read(), plain.logits()), 0.1) << type;
  }
}

// Timed runs repeat one token, so they would not show a step that read the last run's outputs.
TEST_P(Inference, ATokenTakesNothingFromTheOneBefore) {
  auto [model, state, trial] = tiny_model("i4");
  trial.reset();
  for (std::uint64_t seed = 50; seed < 70; ++seed) {
    state.embedding.at.seed = Seed{seed};
    fill(state.embedding, state.embedding.at);
    trial.run();
    EXPECT_NO_THROW(inference::llm::check_steps(model, state));
  }
}

TEST_P(Inference, AttentionIsRightWithEachInstructionInShapesThatNothingDivides) {
  const int capability = device->info().compute_capability;
  if (capability < 80) GTEST_SKIP() << "needs tensor cores";
  for (std::uint64_t path = capability == 90 ? 1 : 2; path <= 3; ++path) {
    for (const char* head : {"64", "128"}) {
      for (const char* mask : {"none", "causal"}) {
        expect_right("attention/forward",
                     {{"length", {"841"}}, {"heads", {"70"}}, {"head", {head}}, {"mask", {mask}}},
                     {{"matrix_path", path}});
      }
    }
  }
  for (const KnobValues& knobs : {KnobValues{}, {{"launch_path", 2}}, {{"matrix_path", 3}}}) {
    expect_right("attention/decode", {{"batch", {"2"}}, {"length", {"9001"}}}, knobs);
    expect_right("attention/decode", {{"batch", {"75"}}, {"length", {"333"}}}, knobs);
  }
}

TEST_P(Inference, ProductsAreRightOnEachPathWithManyBandsForAGroup) {
  if (device->info().compute_capability < 80) GTEST_SKIP() << "needs tensor cores";
  for (const KnobValues& knobs : {KnobValues{}, {{"launch_path", 2}}, {{"matrix_path", 3}}}) {
    for (const std::string type : {"bf16", "i4"})
      expect_right("gemv/weights/" + type,
                   {{"n", {"33001"}}, {"k", {"4500"}}, {"m", {"16"}}, {"layers", {"3"}}}, knobs);
    expect_right("llm/decode/i4", {{"model", {"1b"}}, {"length", {"2500"}}}, knobs);
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Inference, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

TEST(LanguageModels, ReadTheBytesOfTheirNamesakesAndSkipWhereTheyDoNotFit) {
  DeviceInfo info = h100_info();
  info.compute_capability = 89;
  info.memory_bytes = 24_Gi;
  info.max_buffer_bytes = 6_Gi;
  const auto work_of = [&](const std::string& type, const std::string& model) {
    NullDevice device(info);
    return prepare_case(device, "llm/decode/" + type, {{"model", {model}}, {"length", {"1024"}}})
        .work;
  };
  EXPECT_NEAR(work_of("bf16", "1b").bytes, 2.505e9, 0.001e9);
  EXPECT_NEAR(work_of("bf16", "8b").bytes, 15.144e9, 0.001e9);
  info.memory_bytes = 12_Gi;
  EXPECT_NEAR(work_of("i4", "8b").bytes, 4.004e9, 0.001e9);
  EXPECT_THROW(work_of("bf16", "8b"), Skip);
}

}  // namespace assay::test::inference_tests
