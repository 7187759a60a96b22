#include "checkpoint/archive.hpp"

#include <cstring>

namespace rescp {
namespace {

// Most pieces are one number, and a copy of a fixed size needs no call.
void copy_piece(void* to, const void* from, std::size_t size) {
  if (size == sizeof(double)) {
    std::memcpy(to, from, sizeof(double));
  } else if (size > 0) {
    std::memcpy(to, from, size);
  }
}

}  // namespace

// Calls `visit(address, size)` for the member at `first` of each item in the table, joining those
// that lie side by side. Outside a table there is one item.
void Archive::for_each_piece(void* first, std::size_t size, const auto& visit) const {
  auto* const base = static_cast<char*>(first);
  if (table_.rows == nullptr) return visit(base, size);
  const Rows& rows = *table_.rows;
  const std::size_t row_size = table_.width * size;
  if (rows.are_first() && row_size == table_.row_stride) return visit(base, rows.size() * row_size);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    char* const row = base + rows[i] * table_.row_stride;
    if (size == table_.item_stride) {
      visit(row, row_size);
    } else {
      for (std::size_t k = 0; k < table_.width; ++k) visit(row + k * table_.item_stride, size);
    }
  }
}

void Archive::load_moved(std::string_view content, void* first, std::size_t size) const {
  for (std::size_t i = 0; i < table_.rows->size(); ++i) {
    char* const row = static_cast<char*>(first) + (*table_.rows)[i] * table_.row_stride;
    for (std::size_t k = 0; k < table_.width; ++k) {
      if (column_sources_.of[k] == Sources::none) continue;
      const std::size_t source =
          row_sources_.of[i] * column_sources_.stored + column_sources_.of[k];
      copy_piece(row + k * table_.item_stride, &content[source * size], size);
    }
  }
}

void Archive::transfer(std::string_view name, Type type, void* first, std::size_t size) {
  const std::size_t total =
      size * (table_.rows != nullptr ? table_.rows->size() * table_.width : 1);
  if (saving()) {
    char* out = writer_->add(name, type, total);
    if (out == nullptr) return;
    for_each_piece(first, size, [&](const char* piece, std::size_t length) {
      copy_piece(std::exchange(out, out + length), piece, length);
    });
    return;
  }
  const auto record = reader_.find(name);
  if (!record) return;
  const std::string converted = record->type == type ? "" : record->converted(type);
  const std::string_view content = record->type == type ? record->content : converted;
  const bool moves = !column_sources_.of.empty();
  if (content.size() != (moves ? size * row_sources_.stored * column_sources_.stored : total)) {
    corrupt("its record '", name, "' does not have the size that its options call for");
  }
  if (moves) return load_moved(content, first, size);
  const char* in = content.data();
  for_each_piece(first, size, [&](char* piece, std::size_t length) {
    copy_piece(piece, std::exchange(in, in + length), length);
  });
}

void Archive::text(std::string_view name, std::string& text) {
  if (saving()) writer_->text(name, text);
  if (!loading()) return;
  if (const auto record = reader_.find(name)) text = record->text();
}

}  // namespace rescp
