// Independent reads and atomic updates of random words, against the size of the table.
#include <mutex>

#include "benchmarks/common/feeds/memory.hpp"

namespace assay::memory {

constexpr std::size_t sector_words = 8;

/// What memory_random.cl does.
struct RandomAccesses {
  explicit RandomAccesses(const Params& p)
      : sectors(static_cast<u32>(p.size("bytes") / sizeof(Word) / sector_words)),
        items(p.size("accesses") / requests) {}

  std::size_t place(std::size_t access) const {
    return (std::uint64_t{random_bits(Seed{2}, access)} * sectors >> 32) * sector_words +
           access % sector_words;
  }
  Trial trial(std::function<void()> run, std::function<void()> check) const {
    return {.work = {.items = static_cast<double>(items * requests)},
            .limit = Limit::throughput,
            .run = std::move(run),
            .check = std::move(check),
            .working_set = sizeof(Word) * sector_words * sectors};
  }

  u32 sectors;
  std::size_t items;
};

Trial read_random(Setup& s) {
  const RandomAccesses accesses(s);
  const auto table = s.input<Word>({accesses.sectors, sector_words}, integers(0, 1 << 30));
  const auto sums = s.output<Word>(accesses.items);
  const auto kernel = s.kernel("memory_random.cl", "read_random", {{"REQUESTS", requests}});
  const auto expected = [=](std::size_t item) {
    Word sum = 0;
    for (std::size_t i = 0; i < requests; ++i)
      sum += table.at(accesses.place(i * accesses.items + item));
    return sum;
  };
  return accesses.trial(
      [=] {
        kernel(Grid::covering(accesses.items), sums, table, accesses.sectors, accesses.items);
      },
      sums.equals(expected, "sums"));
}

/// The XOR of the words whose places are equal modulo a prime. The host can follow the updates in
/// so few words, and one that is lost or misplaced still shows.
class FoldedTable {
 public:
  static constexpr std::size_t size = 16381;

  /// Adds the place and the word that `fold(i)` gives for each index below `count`.
  template <class Fold>
  void add(std::size_t count, const Fold& fold) {
    const auto add_range = [&](std::size_t first, std::size_t last) {
      std::vector<Word> own(size);
      for (std::size_t i = first; i < last; ++i) {
        const auto [place, word] = fold(i);
        own[place % size] ^= word;
      }
      const std::lock_guard lock(mutex_);
      for (std::size_t i = 0; i < size; ++i) words[i] ^= own[i];
    };
    in_parallel(count, add_range, 256_Ki);
  }

  std::vector<Word> words = std::vector<Word>(size);

 private:
  std::mutex mutex_;
};

Trial update_random(Setup& s) {
  const RandomAccesses accesses(s);
  const auto table = s.updated<Word>({accesses.sectors, sector_words}, integers(0, 1 << 30));
  const auto kernel = s.kernel("memory_random.cl", "update_random", {{"REQUESTS", requests}});
  const auto check = [=] {
    FoldedTable difference;
    for_each_piece(table, [&](std::size_t start, std::span<const Word> words) {
      difference.add(words.size(), [&](std::size_t i) {
        return std::pair(start + i, words[i] ^ table.at(start + i));
      });
    });
    difference.add(accesses.items * requests, [&](std::size_t i) {
      return std::pair(accesses.place(i), random_bits(Seed{3}, i));
    });
    expect_all("the folded table's error", std::span<const Word>(difference.words),
               [](std::size_t) { return 0; });
  };
  return accesses.trial(
      [=] { kernel(Grid::covering(accesses.items), table, accesses.sectors, accesses.items); },
      check);
}

void random_axes(Declaration benchmark) {
  benchmark.role(Role::probe)
      .axis("bytes", sizes(16_Ki, 128_Mi, 1_Gi)
                         .swept(16_Ki, 16_Gi)
                         .tested({32, 67 * 32})
                         .within(multiples_of(32, 128_Gi - 32)))
      .axis("accesses", sizes(4_Ki, 2_Mi, 64_Mi)
                            .held_at(64_Mi)
                            .tested({requests, 67 * requests})
                            .within(multiples_of(requests, 16_Gi)));
}

ASSAY_WORKLOAD("memory/read_random", read_random)
    .describe("Reads random words of a table, many at a time.")
    .with(random_axes);
ASSAY_WORKLOAD("memory/update_random", update_random)
    .describe("Changes random words of a table atomically, as HPC Challenge's RandomAccess does.")
    .with(random_axes);

}  // namespace assay::memory
