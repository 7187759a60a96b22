#include "c_api/arguments.hpp"
#include "c_api/status.hpp"

using namespace rescp;
using namespace rescp::c_api;

rescp_status rescp_panel_new(const rescp_options* options, int32_t n_threads, int32_t share,
                             rescp_panel** panel) {
  return guarded([&] {
    const Configuration& chosen = given(options, "options").configuration;
    require_between("share", share, 0, 1);
    hand_over(panel, "panel", [&] {
      return Panel(Model(chosen.method, chosen.options), {}, n_threads,
                   share == 1 ? Share::yes : Share::no);
    });
  });
}

void rescp_panel_free(rescp_panel* panel) { delete reinterpret_cast<Panel*>(panel); }

rescp_status rescp_panel_options(const rescp_panel* panel, rescp_options** options) {
  return guarded([&] {
    hand_over(options, "options",
              [&] { return rescp_options({from_c(panel).method(), from_c(panel).options()}); });
  });
}

rescp_status rescp_panel_add(rescp_panel* panel, const rescp_id* id) {
  return guarded([&] { from_c(panel).add(from_c(id)); });
}

rescp_status rescp_panel_add_with_history(rescp_panel* panel, const rescp_id* id, const double* y,
                                          size_t y_count, const rescp_forecasts* forecasts) {
  return guarded([&] { from_c(panel).add(from_c(id), array(y, y_count, "y"), from_c(forecasts)); });
}

rescp_status rescp_panel_remove(rescp_panel* panel, const rescp_id* id) {
  return guarded([&] { from_c(panel).remove(from_c(id)); });
}

rescp_status rescp_panel_size(const rescp_panel* panel, size_t* series) {
  return guarded([&] { given(series, "series") = from_c(panel).size(); });
}

rescp_status rescp_panel_place(const rescp_panel* panel, const rescp_id* id, size_t* place) {
  return guarded([&] { given(place, "place") = from_c(panel).place(from_c(id)); });
}

rescp_status rescp_panel_id(const rescp_panel* panel, size_t place, rescp_id* id) {
  return guarded([&] {
    const SeriesId& own = from_c(panel).id(place);
    const auto* name = std::get_if<std::string>(&own);
    given(id, "id") = name != nullptr ? rescp_id{name->c_str(), 0}
                                      : rescp_id{nullptr, std::get<std::int64_t>(own)};
  });
}

rescp_status rescp_panel_predict(rescp_panel* panel, const rescp_forecasts* forecasts,
                                 const rescp_bounds* bounds) {
  return guarded([&] { from_c(panel).predict(from_c(forecasts), from_c(bounds)); });
}

rescp_status rescp_panel_predict_distribution(rescp_panel* panel, const rescp_forecasts* forecasts,
                                              rescp_distribution** distribution) {
  return guarded([&] {
    hand_over(distribution, "distribution",
              [&] { return from_c(panel).predict_distribution(from_c(forecasts)); });
  });
}

rescp_status rescp_panel_update(rescp_panel* panel, const double* y, size_t y_count) {
  return guarded([&] { from_c(panel).update(array(y, y_count, "y")); });
}

rescp_status rescp_panel_backfill(rescp_panel* panel, int64_t step, const double* y,
                                  size_t y_count) {
  return guarded([&] { from_c(panel).backfill(step, array(y, y_count, "y")); });
}

rescp_status rescp_panel_rescale(rescp_panel* panel, double factor, double tick) {
  return guarded([&] { from_c(panel).rescale(factor, new_tick(tick)); });
}

rescp_status rescp_panel_predict_some(rescp_panel* panel, const size_t* places, size_t place_count,
                                      const rescp_forecasts* forecasts,
                                      const rescp_bounds* bounds) {
  return guarded([&] {
    from_c(panel).predict(array(places, place_count, "places"), from_c(forecasts), from_c(bounds));
  });
}

rescp_status rescp_panel_predict_distribution_some(rescp_panel* panel, const size_t* places,
                                                   size_t place_count,
                                                   const rescp_forecasts* forecasts,
                                                   rescp_distribution** distribution) {
  return guarded([&] {
    hand_over(distribution, "distribution", [&] {
      return from_c(panel).predict_distribution(array(places, place_count, "places"),
                                                from_c(forecasts));
    });
  });
}

rescp_status rescp_panel_update_some(rescp_panel* panel, const size_t* places, size_t place_count,
                                     const double* y, size_t y_count) {
  return guarded(
      [&] { from_c(panel).update(array(places, place_count, "places"), array(y, y_count, "y")); });
}

rescp_status rescp_panel_backfill_some(rescp_panel* panel, const size_t* places, size_t place_count,
                                       int64_t step, const double* y, size_t y_count) {
  return guarded([&] {
    from_c(panel).backfill(array(places, place_count, "places"), step, array(y, y_count, "y"));
  });
}

rescp_status rescp_panel_rescale_some(rescp_panel* panel, const size_t* places, size_t place_count,
                                      double factor, double tick) {
  return guarded(
      [&] { from_c(panel).rescale(array(places, place_count, "places"), factor, new_tick(tick)); });
}

rescp_status rescp_panel_run(rescp_panel* panel, size_t ticks, const double* y, size_t y_count,
                             const rescp_forecasts* forecasts, const rescp_bounds* bounds) {
  return guarded(
      [&] { from_c(panel).run(ticks, array(y, y_count, "y"), from_c(forecasts), from_c(bounds)); });
}

rescp_status rescp_panel_fit(rescp_panel* panel, size_t ticks, const double* y, size_t y_count,
                             const rescp_forecasts* forecasts) {
  return guarded([&] { from_c(panel).fit(ticks, array(y, y_count, "y"), from_c(forecasts)); });
}

rescp_status rescp_panel_run_quantiles(rescp_panel* panel, size_t ticks, const double* y,
                                       size_t y_count, const rescp_forecasts* forecasts,
                                       const double* chances, size_t chance_count,
                                       double* quantiles, size_t quantile_count) {
  return guarded([&] {
    from_c(panel).run_quantiles(ticks, array(y, y_count, "y"), from_c(forecasts),
                                array(chances, chance_count, "chances"),
                                array(quantiles, quantile_count, "quantiles"));
  });
}
