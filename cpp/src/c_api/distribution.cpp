#include "c_api/arguments.hpp"
#include "c_api/status.hpp"

using namespace rescp;
using namespace rescp::c_api;

void rescp_distribution_free(rescp_distribution* distribution) {
  delete reinterpret_cast<Distribution*>(distribution);
}

rescp_status rescp_distribution_shape(const rescp_distribution* distribution, size_t* series,
                                      size_t* horizons) {
  return guarded([&] {
    size_t& first = given(series, "series");
    given(horizons, "horizons") = from_c(distribution).horizons();
    first = from_c(distribution).series();
  });
}

rescp_status rescp_distribution_quantile(const rescp_distribution* distribution,
                                         const double* chances, size_t chance_count, double* values,
                                         size_t count) {
  return guarded([&] {
    from_c(distribution)
        .quantile(array(chances, chance_count, "chances"), array(values, count, "values"));
  });
}

rescp_status rescp_distribution_cdf(const rescp_distribution* distribution, const double* values,
                                    size_t value_count, double* chances, size_t count) {
  return guarded([&] {
    from_c(distribution)
        .cdf(array(values, value_count, "values"), array(chances, count, "chances"));
  });
}

rescp_status rescp_distribution_mean(const rescp_distribution* distribution, double* values,
                                     size_t count) {
  return guarded([&] { from_c(distribution).mean(array(values, count, "values")); });
}

rescp_status rescp_distribution_interval(const rescp_distribution* distribution,
                                         const double* levels, size_t level_count,
                                         const rescp_bounds* bounds) {
  return guarded(
      [&] { from_c(distribution).interval(array(levels, level_count, "levels"), from_c(bounds)); });
}

rescp_status rescp_distribution_joint_interval(const rescp_distribution* distribution,
                                               const double* levels, size_t level_count,
                                               const rescp_bounds* bounds) {
  return guarded([&] {
    from_c(distribution).joint_interval(array(levels, level_count, "levels"), from_c(bounds));
  });
}

rescp_status rescp_distribution_expected_shortfall(const rescp_distribution* distribution,
                                                   const double* levels, size_t level_count,
                                                   const char* side, double* values, size_t count) {
  return guarded([&] {
    from_c(distribution)
        .expected_shortfall(array(levels, level_count, "levels"),
                            parse_side(std::string(text(side, "side"))),
                            array(values, count, "values"));
  });
}

rescp_status rescp_distribution_sample(const rescp_distribution* distribution, uint32_t seed,
                                       double* values, size_t count) {
  return guarded([&] { from_c(distribution).sample(array(values, count, "values"), seed); });
}
