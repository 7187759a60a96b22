"""AutoResCP, in float64 but for the reservoir. The files mirror those of the core."""
