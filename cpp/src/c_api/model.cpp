#include "c_api/arguments.hpp"
#include "c_api/status.hpp"

using namespace rescp;
using namespace rescp::c_api;

rescp_status rescp_model_new(const rescp_options* options, rescp_model** model) {
  return guarded([&] {
    const Configuration& chosen = given(options, "options").configuration;
    hand_over(model, "model", [&] { return Model(chosen.method, chosen.options); });
  });
}

rescp_status rescp_model_copy(const rescp_model* model, rescp_model** copy) {
  return guarded([&] { hand_over(copy, "copy", [&] { return Model(from_c(model)); }); });
}

void rescp_model_free(rescp_model* model) { delete reinterpret_cast<Model*>(model); }

rescp_status rescp_model_options(const rescp_model* model, rescp_options** options) {
  return guarded([&] {
    hand_over(options, "options",
              [&] { return rescp_options({from_c(model).method(), from_c(model).options()}); });
  });
}

rescp_status rescp_model_predict(rescp_model* model, const rescp_forecasts* forecasts,
                                 const rescp_bounds* bounds) {
  return guarded([&] { from_c(model).predict(from_c(forecasts), from_c(bounds)); });
}

rescp_status rescp_model_predict_one(rescp_model* model, double forecast, double* lower,
                                     double* upper) {
  return guarded([&] {
    from_c(model).predict({{&forecast, 1}},
                          {{&given(lower, "lower"), 1}, {&given(upper, "upper"), 1}});
  });
}

rescp_status rescp_model_update(rescp_model* model, double y) {
  return guarded([&] { from_c(model).update(y); });
}

rescp_status rescp_model_backfill(rescp_model* model, int64_t step, double y) {
  return guarded([&] { from_c(model).backfill(step, y); });
}

rescp_status rescp_model_rescale(rescp_model* model, double factor, double tick) {
  return guarded([&] { from_c(model).rescale(factor, new_tick(tick)); });
}

rescp_status rescp_model_run(rescp_model* model, const double* y, size_t y_count,
                             const rescp_forecasts* forecasts, const rescp_bounds* bounds) {
  return guarded(
      [&] { from_c(model).run(array(y, y_count, "y"), from_c(forecasts), from_c(bounds)); });
}

rescp_status rescp_model_fit(rescp_model* model, const double* y, size_t y_count,
                             const rescp_forecasts* forecasts) {
  return guarded([&] { from_c(model).fit(array(y, y_count, "y"), from_c(forecasts)); });
}

rescp_status rescp_model_predict_distribution(rescp_model* model, const rescp_forecasts* forecasts,
                                              rescp_distribution** distribution) {
  return guarded([&] {
    hand_over(distribution, "distribution",
              [&] { return from_c(model).predict_distribution(from_c(forecasts)); });
  });
}

rescp_status rescp_model_run_quantiles(rescp_model* model, const double* y, size_t y_count,
                                       const rescp_forecasts* forecasts, const double* chances,
                                       size_t chance_count, double* quantiles,
                                       size_t quantile_count) {
  return guarded([&] {
    from_c(model).run_quantiles(array(y, y_count, "y"), from_c(forecasts),
                                array(chances, chance_count, "chances"),
                                array(quantiles, quantile_count, "quantiles"));
  });
}
