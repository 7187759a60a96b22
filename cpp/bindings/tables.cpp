// What rescp.tables needs of the core.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "bindings.hpp"
#include "gil.hpp"
#include "table_arrays.hpp"
#include "tables/borrowing.hpp"
#include "tables/distributions.hpp"
#include "tables/ordering.hpp"
#include "tables/replay.hpp"
#include "tables/row_clock.hpp"

namespace rescp::bindings {
namespace {

using namespace tables;
using namespace py::literals;

Request make_request(std::string_view method, const Settings& settings, bool has_cutoffs,
                     bool has_dates, const Array<Time>& offset_starts, const Array<Time>& offsets,
                     std::optional<int> horizon, std::optional<int> pool,
                     std::optional<int> max_delay, std::optional<std::vector<int>> seasons,
                     std::int64_t warmup) {
  const auto copied = [](const Array<Time>& times) {
    return std::vector(times.data(), times.data() + times.size());
  };
  return {from_settings(method, settings),
          {has_dates, copied(offset_starts), copied(offsets)},
          has_cutoffs,
          horizon,
          pool,
          max_delay,
          std::move(seasons),
          warmup};
}

py::tuple order(const Array<std::int32_t>& series, py::ssize_t count, const Array<Time>& cutoff,
                const Array<Time>& time, int most_threads) {
  check_size("cutoff", cutoff.size(), series.size());
  check_size("time", time.size(), series.size());
  Array<std::int64_t> rows(series.size());
  Array<std::int64_t> starts(count + 1);
  std::int64_t repeat = -1;
  {
    const Working others_may_run;
    repeat =
        order_rows(view(series), view(cutoff), view(time), room(rows), room(starts), most_threads);
  }
  return py::make_tuple(rows, starts, repeat);
}

Array<std::int64_t> leads(const Request& request, const Array<std::int64_t>& order,
                          const Array<std::int64_t>& starts, const Array<Time>& cutoff,
                          const Array<Time>& time) {
  Array<std::int64_t> result(time.size());
  const std::span<std::int64_t> all = room(result);
  const Columns columns{view(order), view(starts), view(cutoff), view(time)};
  const Working others_may_run;
  std::fill(all.begin(), all.end(), 0);
  SeriesRows rows;
  std::vector<std::int64_t> own;
  for (std::size_t series = 0; series + 1 < columns.starts.size(); ++series) {
    rows.gather(columns, series);
    const std::size_t undated = rows.count_through(no_time);
    own.resize(rows.time.size() - undated);
    find_leads(request, rows.schedule(undated), own);
    for (std::size_t i = 0; i < own.size(); ++i) all[rows.numbers[undated + i]] = own[i];
  }
  return result;
}

// One forecast's columns, and the arrays for its results. It keeps them alive.
class Sheet {
 public:
  Sheet(Request request, const py::args& arrays, const std::vector<Array<double>>& covariates)
      : request_(std::move(request)), arrays_(arrays), covariates_(covariates) {
    std::size_t next = 0;
    const auto take = [&]<class T>(std::span<T>& into) {
      auto array = Array<std::remove_const_t<T>>::ensure(arrays_[next++]);
      if (!array || !array.is(arrays_[next - 1]))
        refuse("array ", next, " has the wrong type or order");
      if constexpr (std::is_const_v<T>)
        into = view(array);
      else
        into = room(array);
    };
    std::span<std::uint8_t> notes;
    const auto take_all = [&](auto&... spans) { (take(spans), ...); };
    take_all(columns_.order, columns_.starts, columns_.cutoff, columns_.time, columns_.y,
             columns_.is_fresh, columns_.forecast, results_.bounds, notes, results_.details,
             results_.own_shares);
    results_.notes = {reinterpret_cast<Note*>(notes.data()), notes.size()};
    for (const Array<double>& column : covariates_) columns_.covariates.push_back(view(column));
    check_size("bounds", results_.bounds.size(),
               2 * request_.model.options.levels.size() * columns_.time.size());
    check_size("x", covariates.size(), request_.model.options.covariates());
  }

  void ask_for(DistributionResults& distributions) {
    distributions.loans.resize(results_.own_shares.size());
    results_.distributions = &distributions;
  }

  // A job's series: its settled model and cutoff, and whether this is its first run.
  using Start = std::tuple<std::string_view, Time, bool>;

  // Returns each series' outcome if it has a start.
  py::list play(const Array<std::int64_t>& series, const std::vector<Start>& job, bool settles,
                const py::function& advance) const {
    constexpr std::size_t rows_between_calls = 8192;
    py::list outcomes;
    SeriesRows rows;
    Working others_may_run;
    std::size_t unreported = 0;
    const auto report = [&] {
      others_may_run.with_gil([&] { advance(std::exchange(unreported, 0)); });
    };
    const Progress progress = [&](std::size_t count) {
      unreported += count;
      if (unreported >= rows_between_calls) report();
    };
    for (std::size_t i = 0; i < view(series).size(); ++i) {
      rows.gather(columns_, view(series)[i]);
      const auto [model, settled, is_first_run] = job.empty() ? Start{{}, no_time, true} : job[i];
      if (is_first_run) rows.is_fresh.clear();
      Outcome outcome;
      try {
        outcome = replay(request_, rows, {model, settled}, settles, results_, progress);
      } catch (const Disagreement& in_series) {
        throw in_series.in_table(rows.numbers);
      }
      if (!job.empty()) others_may_run.with_gil([&] { outcomes.append(std::move(outcome)); });
    }
    report();
    return outcomes;
  }

  std::vector<Outcome> lend(const Array<std::int64_t>& series, const Array<std::uint64_t>& keys,
                            const Array<std::uint8_t>& borrows, int threads) const {
    check_size("keys", keys.size(), series.size());
    check_size("borrows", borrows.size(), series.size());
    Working others_may_run;
    return borrow(request_, columns_, view(series), view(keys), view(borrows), results_, threads,
                  [&] { others_may_run.check_signals(); });
  }

 private:
  Request request_;
  py::args arrays_;
  std::vector<Array<double>> covariates_;
  Columns columns_;
  Results results_;
};

py::handle disagreement;  // the exception's type, which the module keeps alive

void translate(std::exception_ptr raised) {
  try {
    std::rethrow_exception(std::move(raised));
  } catch (const Disagreement& rows) {
    py::set_error(disagreement, py::make_tuple(rows.row, rows.other_row));
  }
}

py::tuple upgrade_series(const Request& request, std::string_view checkpoint,
                         const Array<Time>& times, std::int64_t first_step, double step) {
  RowClock clock(request, ReleasedSeries{checkpoint, view(times), first_step, step});
  const auto upcoming = clock.timeline().upcoming();
  return py::make_tuple(py::bytes(clock.save()),
                        upcoming.empty() ? std::nullopt : std::optional(upcoming.front().time));
}

}  // namespace

void bind_tables(py::module_& module) {
  py::class_<Request>(module, "TableRequest")
      .def(py::init(&make_request), "method"_a, "settings"_a, "has_cutoffs"_a, "has_dates"_a,
           "offset_starts"_a, "offsets"_a, "horizon"_a, "pool"_a, "max_delay"_a, "seasons"_a,
           "warmup"_a);
  py::class_<Outcome>(module, "SeriesOutcome")
      .def("take_model", [](Outcome& self) { return py::bytes(std::exchange(self.model, {})); })
      .def_readonly("cutoff", &Outcome::cutoff)
      .def_readonly("awaited_from", &Outcome::awaited_from)
      .def_readonly("newest_actual", &Outcome::newest_actual)
      .def_readonly("step", &Outcome::step)
      .def_readonly("seasons", &Outcome::seasons)
      .def_readonly("longest_lead", &Outcome::longest_lead)
      .def_readonly("max_delay", &Outcome::max_delay)
      .def_property_readonly("stats", [](const Outcome& self) {
        py::list levels;
        for (const Stats& one : self.stats)
          levels.append(py::make_tuple(one.issued, one.scored, one.coverage, one.recent_coverage));
        return levels;
      });
  module.def("order_rows", &order);
  module.def("find_leads", &leads);
  disagreement = py::exception<Disagreement>(module, "Disagreement");
  py::register_local_exception_translator(translate);
  py::class_<Sheet>(module, "Sheet")
      .def(py::init([](const Request& request, const std::vector<Array<double>>& covariates,
                       const py::args& arrays) { return Sheet(request, arrays, covariates); }))
      .def("ask_for", &Sheet::ask_for, py::keep_alive<1, 2>())
      .def("play", &Sheet::play)
      .def("lend", &Sheet::lend);
  module.def("upgrade_series", &upgrade_series);
}

}  // namespace rescp::bindings
