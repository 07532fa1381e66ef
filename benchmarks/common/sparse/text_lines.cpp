#include "benchmarks/common/sparse/text_lines.hpp"

namespace assay::sparse {

// Lines are counted only now, since pieces are not read in order.
void Line::refuse(const std::string& problem) const {
  std::size_t number = 1;
  for (std::size_t done = 0; done < offset_; done += Lines::piece_bytes) {
    std::vector<std::byte> piece(std::min(Lines::piece_bytes, offset_ - done));
    file_->read(done, piece);
    number += std::ranges::count(piece, std::byte{'\n'});
  }
  file_->refuse(problem, number);
}

// The byte before the piece tells whether a line starts with it.
Lines::Lines(const InputFile& file, std::size_t start)
    : file_(&file),
      base_(start == 0 ? 0 : start - 1),
      text_(std::min(file.bytes, start + piece_bytes + longest_line) - base_ + padding, '\n'),
      stop_(std::min(file.bytes, start + piece_bytes) - base_) {
  file.read(base_, std::as_writable_bytes(std::span(text_).first(text_.size() - padding)));
  if (start > 0) at_ = std::min(text_.find('\n'), stop_) + 1;
}

}  // namespace assay::sparse
