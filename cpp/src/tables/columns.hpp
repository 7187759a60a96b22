// A table's columns as the caller has them, and one series' rows taken from them in order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "drivers/input.hpp"
#include "tables/rows.hpp"

namespace rescp::tables {

struct Columns {
  // The row numbers of a series, as `order_rows` gave them.
  [[nodiscard]] std::span<const std::int64_t> rows_of(std::size_t series) const {
    return order.subspan(starts[series], starts[series + 1] - starts[series]);
  }

  std::span<const std::int64_t> order;
  std::span<const std::int64_t> starts;
  std::span<const Time> cutoff;  // no_time where a row only brings an actual
  std::span<const Time> time;
  std::span<const double> y{};
  std::span<const double> forecast{};
  std::vector<std::span<const double>> covariates{};
  std::span<const std::uint8_t> is_fresh{};  // see Actuals
};

class SeriesRows {
 public:
  void gather(const Columns& columns, std::size_t series) {
    numbers = columns.rows_of(series);
    take(columns.cutoff, cutoff);
    take(columns.time, time);
    take(columns.y, y);
    take(columns.forecast, forecast);
    take(columns.is_fresh, is_fresh);
    const std::size_t width = columns.covariates.size();
    x.resize(numbers.size() * width);
    for (std::size_t k = 0; k < width; ++k) {
      for (std::size_t i = 0; i < numbers.size(); ++i)
        x[i * width + k] = columns.covariates[k][numbers[i]];
    }
    check_values("y", y);
    check_values("forecast", forecast);
    check_values("x", x);
  }

  // How many rows have a cutoff up to this one.
  [[nodiscard]] std::size_t count_through(Time last) const {
    return std::upper_bound(cutoff.begin(), cutoff.end(), last) - cutoff.begin();
  }
  [[nodiscard]] Schedule schedule(std::size_t first = 0) const {
    return {std::span(cutoff).subspan(first), std::span(time).subspan(first)};
  }

  std::span<const std::int64_t> numbers;  // in the table
  std::vector<Time> cutoff;
  std::vector<Time> time;
  std::vector<double> y;
  std::vector<double> forecast;
  std::vector<double> x;  // [row][covariate]
  std::vector<std::uint8_t> is_fresh;

 private:
  template <class T>
  void take(std::span<const T> column, std::vector<T>& values) const {
    values.resize(column.empty() ? 0 : numbers.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = column[numbers[i]];
  }
};

}  // namespace rescp::tables
