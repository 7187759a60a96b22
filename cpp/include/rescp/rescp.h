/* rescp for C99, and for every language that can call C. docs/c.md is the guide.
 *
 * - A function that can fail returns a status, and `rescp_last_error` says why. No exception leaves
 *   the library. A failure changes nothing, unless memory ran out or the error is internal.
 * - Arrays are the caller's, and each comes with its count. They are row-major with the axes time,
 *   series, horizon, then level or covariate. A pointer may be null only where its count is 0, or
 *   where its comment says so.
 * - Use a model or a panel from one thread at a time.
 * - Later releases add to this header and change nothing in it. Options and statistics go by name,
 *   so that they can grow too.
 */
#ifndef RESCP_H
#define RESCP_H

#include <stddef.h>
#include <stdint.h>

#include "rescp/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The library's release, such as "1.2.0". */
RESCP_API const char* rescp_version(void);

/* ---- Errors ---- */

typedef int32_t rescp_status;
enum { /* NOLINT(performance-enum-size): C99 cannot choose it */
       RESCP_OK = 0,
       RESCP_INVALID_ARGUMENT = 1,
       RESCP_BAD_CHECKPOINT = 2, /* truncated, corrupt, foreign, newer or of the other kind */
       RESCP_UNKNOWN_SERIES = 3,
       RESCP_FILE_ERROR = 4,
       RESCP_OUT_OF_MEMORY = 5,
       RESCP_INTERNAL_ERROR = 6
};

/* The message of this thread's latest failure, in UTF-8. It lasts until the next one. */
RESCP_API const char* rescp_last_error(void);

/* ---- Types ---- */

/* Each `free` takes null too. */
typedef struct rescp_options rescp_options;
typedef struct rescp_model rescp_model;
typedef struct rescp_panel rescp_panel;
typedef struct rescp_distribution rescp_distribution;

typedef struct rescp_forecasts {
  const double* values; /* NaN issues nothing */
  size_t count;
  const double* x; /* for each value its n_features covariates, then with `band` the band's width */
  size_t x_count;
  const int64_t* phase; /* one for each value, or none for the target's step */
  size_t phase_count;
} rescp_forecasts;

/* Where bounds are written: one for each forecast and level. */
typedef struct rescp_bounds {
  double* lower;
  double* upper;
  size_t count;
} rescp_bounds;

/* A series' id: the text, or if that is null, the number. */
typedef struct rescp_id {
  const char* text;
  int64_t number;
} rescp_id;

/* ---- Options ---- */

/* The defaults of a method, such as "AutoResCP". */
RESCP_API rescp_status rescp_options_new(const char* method, rescp_options** options);
RESCP_API void rescp_options_free(rescp_options* options);

/* These check the name and the type. Ranges are checked when a model or a panel is made. */
RESCP_API rescp_status rescp_options_set_number(rescp_options* options, const char* name,
                                                double value);
RESCP_API rescp_status rescp_options_set_numbers(rescp_options* options, const char* name,
                                                 const double* values, size_t count);
RESCP_API rescp_status rescp_options_set_text(rescp_options* options, const char* name,
                                              const char* text);

/* What these point to lasts until the options are set again or freed. One number is a list of one,
 * and an option that is off is a list of none. The name "method" gives the method's. */
RESCP_API rescp_status rescp_options_get_numbers(const rescp_options* options, const char* name,
                                                 const double** values, size_t* count);
RESCP_API rescp_status rescp_options_get_text(const rescp_options* options, const char* name,
                                              const char** text);

/* ---- Models ---- */

RESCP_API rescp_status rescp_model_new(const rescp_options* options, rescp_model** model);
RESCP_API rescp_status rescp_model_copy(const rescp_model* model, rescp_model** copy);
RESCP_API void rescp_model_free(rescp_model* model);
/* The caller frees them. */
RESCP_API rescp_status rescp_model_options(const rescp_model* model, rescp_options** options);

/* The next five do not allocate, lock or make system calls, unless they fail. */

/* Issues an interval for step `time + horizon - 1`, for every horizon and level. */
RESCP_API rescp_status rescp_model_predict(rescp_model* model, const rescp_forecasts* forecasts,
                                           const rescp_bounds* bounds);
/* The same for one horizon, one level and no covariates. */
RESCP_API rescp_status rescp_model_predict_one(rescp_model* model, double forecast, double* lower,
                                               double* upper);
/* Gives the actual of step `time`, NaN if it is missing, and advances the clock. */
RESCP_API rescp_status rescp_model_update(rescp_model* model, double y);
/* Gives an actual that was missing, at most `max_delay` steps late. */
RESCP_API rescp_status rescp_model_backfill(rescp_model* model, int64_t step, double y);
/* From now on all values are `factor` times what they were. A `tick` of 0 keeps the present one. */
RESCP_API rescp_status rescp_model_rescale(rescp_model* model, double factor, double tick);

/* The predict and update loop over arrays aligned by target: row t forecasts y[t]. */
RESCP_API rescp_status rescp_model_run(rescp_model* model, const double* y, size_t y_count,
                                       const rescp_forecasts* forecasts,
                                       const rescp_bounds* bounds);
/* Forgets everything, then runs. */
RESCP_API rescp_status rescp_model_fit(rescp_model* model, const double* y, size_t y_count,
                                       const rescp_forecasts* forecasts);

/* Issues the forecasts exactly as `predict` does. The caller frees the distribution. */
RESCP_API rescp_status rescp_model_predict_distribution(rescp_model* model,
                                                        const rescp_forecasts* forecasts,
                                                        rescp_distribution** distribution);
/* As `run`, with a quantile for each forecast and chance in place of the bounds. */
RESCP_API rescp_status rescp_model_run_quantiles(rescp_model* model, const double* y,
                                                 size_t y_count, const rescp_forecasts* forecasts,
                                                 const double* chances, size_t chance_count,
                                                 double* quantiles, size_t quantile_count);

/* One statistic, by name.
 *   for each horizon and level: issued, scored, warming_up, coverage, recent_coverage, mean_width
 *   one number: time, missing, steps_since_actual, warmup, memory_bytes */
RESCP_API rescp_status rescp_model_stat(const rescp_model* model, const char* name, double* values,
                                        size_t count);

/* A capacity that is enough for every later snapshot, unless distributions are asked for. */
RESCP_API rescp_status rescp_model_snapshot_size(const rescp_model* model, size_t* capacity);
/* Writes a checkpoint of `*size` bytes to the front of `memory`, with no allocation or system call.
 * The rest is workspace, and after a failure all of it may be overwritten. */
RESCP_API rescp_status rescp_model_snapshot(const rescp_model* model, void* memory, size_t capacity,
                                            size_t* size);
RESCP_API rescp_status rescp_model_from_bytes(const void* bytes, size_t size, rescp_model** model);
/* Paths are in UTF-8. Saving is atomic and durable. */
RESCP_API rescp_status rescp_model_save(const rescp_model* model, const char* path);
RESCP_API rescp_status rescp_model_load(const char* path, rescp_model** model);
/* Saves a snapshot as `save` would have, from any thread. */
RESCP_API rescp_status rescp_save_snapshot(const void* bytes, size_t size, const char* path);

/* ---- Panels: a model's verbs, with a series axis ---- */

/* A panel with no series yet. `n_threads` caps OpenMP's count unless it is 0. With `share` 1 the
 * series learn together. */
RESCP_API rescp_status rescp_panel_new(const rescp_options* options, int32_t n_threads,
                                       int32_t share, rescp_panel** panel);
RESCP_API void rescp_panel_free(rescp_panel* panel);
RESCP_API rescp_status rescp_panel_options(const rescp_panel* panel, rescp_options** options);

/* Appends a series at the panel's time. */
RESCP_API rescp_status rescp_panel_add(rescp_panel* panel, const rescp_id* id);
/* The same, warmed up from a history as one model's `run` takes it. */
RESCP_API rescp_status rescp_panel_add_with_history(rescp_panel* panel, const rescp_id* id,
                                                    const double* y, size_t y_count,
                                                    const rescp_forecasts* forecasts);
/* The series after it move up one place. */
RESCP_API rescp_status rescp_panel_remove(rescp_panel* panel, const rescp_id* id);
RESCP_API rescp_status rescp_panel_size(const rescp_panel* panel, size_t* series);
/* From an id to its place on the series axis, and back. The text of an id lasts until a series is
 * added or removed. */
RESCP_API rescp_status rescp_panel_place(const rescp_panel* panel, const rescp_id* id,
                                         size_t* place);
RESCP_API rescp_status rescp_panel_id(const rescp_panel* panel, size_t place, rescp_id* id);

RESCP_API rescp_status rescp_panel_predict(rescp_panel* panel, const rescp_forecasts* forecasts,
                                           const rescp_bounds* bounds);
RESCP_API rescp_status rescp_panel_predict_distribution(rescp_panel* panel,
                                                        const rescp_forecasts* forecasts,
                                                        rescp_distribution** distribution);
RESCP_API rescp_status rescp_panel_update(rescp_panel* panel, const double* y, size_t y_count);
/* NaN leaves a series as it is. */
RESCP_API rescp_status rescp_panel_backfill(rescp_panel* panel, int64_t step, const double* y,
                                            size_t y_count);
RESCP_API rescp_status rescp_panel_rescale(rescp_panel* panel, double factor, double tick);

/* The same for only the series at `places`, in that order. The others stay as they are, so each
 * series is on its own clock. Series that share have one clock, and can only be rescaled apart. */
RESCP_API rescp_status rescp_panel_predict_some(rescp_panel* panel, const size_t* places,
                                                size_t place_count,
                                                const rescp_forecasts* forecasts,
                                                const rescp_bounds* bounds);
RESCP_API rescp_status rescp_panel_predict_distribution_some(rescp_panel* panel,
                                                             const size_t* places,
                                                             size_t place_count,
                                                             const rescp_forecasts* forecasts,
                                                             rescp_distribution** distribution);
RESCP_API rescp_status rescp_panel_update_some(rescp_panel* panel, const size_t* places,
                                               size_t place_count, const double* y, size_t y_count);
RESCP_API rescp_status rescp_panel_backfill_some(rescp_panel* panel, const size_t* places,
                                                 size_t place_count, int64_t step, const double* y,
                                                 size_t y_count);
RESCP_API rescp_status rescp_panel_rescale_some(rescp_panel* panel, const size_t* places,
                                                size_t place_count, double factor, double tick);

/* `ticks` counts the rows of `y`. */
RESCP_API rescp_status rescp_panel_run(rescp_panel* panel, size_t ticks, const double* y,
                                       size_t y_count, const rescp_forecasts* forecasts,
                                       const rescp_bounds* bounds);
RESCP_API rescp_status rescp_panel_fit(rescp_panel* panel, size_t ticks, const double* y,
                                       size_t y_count, const rescp_forecasts* forecasts);
RESCP_API rescp_status rescp_panel_run_quantiles(rescp_panel* panel, size_t ticks, const double* y,
                                                 size_t y_count, const rescp_forecasts* forecasts,
                                                 const double* chances, size_t chance_count,
                                                 double* quantiles, size_t quantile_count);

/* As a model's, for each series; but warmup and memory_bytes are one number. So is panel_time,
 * which counts the updates of the whole panel. And out_of_step is 1 for each series that gets
 * forecasts and actuals mostly for different steps, and otherwise 0. */
RESCP_API rescp_status rescp_panel_stat(const rescp_panel* panel, const char* name, double* values,
                                        size_t count);

/* The capacity holds until a series is added. */
RESCP_API rescp_status rescp_panel_snapshot_size(const rescp_panel* panel, size_t* capacity);
RESCP_API rescp_status rescp_panel_snapshot(const rescp_panel* panel, void* memory, size_t capacity,
                                            size_t* size);
RESCP_API rescp_status rescp_panel_from_bytes(const void* bytes, size_t size, rescp_panel** panel);
RESCP_API rescp_status rescp_panel_save(const rescp_panel* panel, const char* path);
RESCP_API rescp_status rescp_panel_load(const char* path, rescp_panel** panel);

/* ---- Distributions ----
 * Each is a value that outlives its model. Results have the axes series and horizon, with the
 * argument's axis last and paths first. Queries do not allocate, and any thread may make them. */

RESCP_API void rescp_distribution_free(rescp_distribution* distribution);
RESCP_API rescp_status rescp_distribution_shape(const rescp_distribution* distribution,
                                                size_t* series, size_t* horizons);
RESCP_API rescp_status rescp_distribution_quantile(const rescp_distribution* distribution,
                                                   const double* chances, size_t chance_count,
                                                   double* values, size_t count);
/* P(actual <= value), with equally many values for each series and horizon. */
RESCP_API rescp_status rescp_distribution_cdf(const rescp_distribution* distribution,
                                              const double* values, size_t value_count,
                                              double* chances, size_t count);
RESCP_API rescp_status rescp_distribution_mean(const rescp_distribution* distribution,
                                               double* values, size_t count);
RESCP_API rescp_status rescp_distribution_interval(const rescp_distribution* distribution,
                                                   const double* levels, size_t level_count,
                                                   const rescp_bounds* bounds);
/* A band that holds at all the horizons of a series at once. */
RESCP_API rescp_status rescp_distribution_joint_interval(const rescp_distribution* distribution,
                                                         const double* levels, size_t level_count,
                                                         const rescp_bounds* bounds);
/* The mean actual in the share `1 - level` of the outcomes on the `side` "lower" or "upper". */
RESCP_API rescp_status rescp_distribution_expected_shortfall(const rescp_distribution* distribution,
                                                             const double* levels,
                                                             size_t level_count, const char* side,
                                                             double* values, size_t count);
/* As many paths as fill `values`. */
RESCP_API rescp_status rescp_distribution_sample(const rescp_distribution* distribution,
                                                 uint32_t seed, double* values, size_t count);

#ifdef __cplusplus
}
#endif

#endif
