// Compiled once for each instruction set, with RESCP_ISA as its namespace.
#include "kernels/kernels.hpp"

#include "kernels/neighbours.hpp"
#include "kernels/products.hpp"
#include "kernels/ridge.hpp"
#include "kernels/states.hpp"
#include "kernels/weights.hpp"

namespace rescp::RESCP_ISA {

extern const Kernels table;
const Kernels table{
    .tiled_product = tiled_product,
    .subtract_rows = subtract_rows,
    .sparse_product = sparse_product,
    .update_reservoir = update_reservoir,
    .magnitudes = magnitudes,
    .quantise = quantise,
    .rescale = rescale,
    .largest_product = largest_product,
    .exp_products = exp_products,
    .weigh = weigh,
    .dot_rows = dot_rows,
    .subtract_outer = subtract_outer,
    .symmetric_product = symmetric_product,
    .subtract_squares = subtract_squares,
    .logarithms = logarithms,
    .weigh_keys = weigh_keys,
    .weigh_chosen_keys = weigh_chosen_keys,
};

}  // namespace rescp::RESCP_ISA
