/* Continues a checkpoint, such as the one that ../cpp/calibrate.py writes, in C99:
 *   cc -std=c99 tick_loop.c -o tick_loop $(pkg-config --cflags --libs rescp)
 * Reads "forecast actual" lines and prints each forecast's interval before it learns the actual. */
#include <rescp/rescp.h>
#include <stdio.h>

static rescp_status tick_until_the_end(rescp_model* model) {
  double forecast = 0;
  double actual = 0; /* "nan" if it is missing */
  /* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): rescp refuses an infinity */
  while (scanf("%lf %lf", &forecast, &actual) == 2) {
    double lower = 0;
    double upper = 0;
    rescp_status status = rescp_model_predict_one(model, forecast, &lower, &upper);
    if (status != RESCP_OK) return status;
    printf("%.17g %.17g\n", lower, upper);
    status = rescp_model_update(model, actual);
    if (status != RESCP_OK) return status;
  }
  return RESCP_OK;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: tick_loop CHECKPOINT < TICKS\n");
    return 2;
  }
  rescp_model* model = NULL;
  double coverage = 0;
  rescp_status status = rescp_model_load(argv[1], &model);
  if (status == RESCP_OK) status = tick_until_the_end(model);
  if (status == RESCP_OK) status = rescp_model_stat(model, "coverage", &coverage, 1);
  rescp_model_free(model);
  if (status != RESCP_OK) {
    fprintf(stderr, "tick_loop: %s\n", rescp_last_error());
    return 1;
  }
  fprintf(stderr, "coverage so far: %g\n", coverage);
  return 0;
}
