"""The timings and simulations that the docs quote. No test is timed."""
