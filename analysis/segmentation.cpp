#include "analysis/segmentation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace assay {
namespace {

// Over [low, high], the least cost of the values so far if the last level lies at x and starts at
// `begin`: cost + count * (x - mean)².
struct CostPiece {
  double low = 0;
  double high = 0;
  double cost = 0;
  double count = 0;
  double mean = 0;
  std::size_t begin = 0;

  double least() const {
    const double distance = std::clamp(mean, low, high) - mean;
    return cost + count * distance * distance;
  }
};

// Cuts `piece` in three at `from` and `to`, and hands on the parts that have any width.
template <class Use>
void cut_piece(const CostPiece& piece, double from, double to, const Use& use) {
  const double edges[] = {piece.low, std::clamp(from, piece.low, piece.high),
                          std::clamp(to, piece.low, piece.high), piece.high};
  for (int i = 0; i < 3; ++i) {
    if (edges[i] >= edges[i + 1]) continue;
    use(CostPiece{edges[i], edges[i + 1], piece.cost, piece.count, piece.mean, piece.begin},
        i == 1);
  }
}

}  // namespace

std::set<std::size_t> cheapest_starts(std::span<const double> values, double noise,
                                      double step_penalty) {
  const auto [lowest, highest] = std::ranges::minmax(values);
  std::vector<CostPiece> pieces{{lowest / noise - 1, highest / noise + 1}};
  std::vector<CostPiece> capped;
  std::vector<std::size_t> last_start(values.size());
  double least = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double restart = least + step_penalty;
    capped.clear();
    for (const CostPiece& piece : pieces) {
      const double room = restart - piece.cost;
      const double reach = room <= 0 ? 0 : std::sqrt(room / piece.count);
      cut_piece(piece, piece.mean - reach, piece.mean + reach, [&](CostPiece part, bool cheaper) {
        if (!cheaper && !capped.empty() && capped.back().begin == i) {
          capped.back().high = part.high;
        } else {
          capped.push_back(cheaper ? part : CostPiece{part.low, part.high, restart, 0, 0, i});
        }
      });
    }
    const double y = values[i] / noise;
    least = INFINITY;
    pieces.clear();
    for (const CostPiece& piece : capped) {
      cut_piece(piece, y - outlier_bound, y + outlier_bound, [&](CostPiece part, bool near) {
        const double distance = y - part.mean;
        part.cost += near ? distance * distance * part.count / (part.count + 1) : outlier_cost;
        if (near) part.mean += distance / ++part.count;
        if (part.least() < least) last_start[i] = part.begin;
        least = std::min(least, part.least());
        pieces.push_back(part);
      });
    }
  }
  std::set<std::size_t> starts;
  for (std::size_t end = values.size(); end > 0; end = last_start[end - 1])
    starts.insert(last_start[end - 1]);
  return starts;
}

}  // namespace assay
