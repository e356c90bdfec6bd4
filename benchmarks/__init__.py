"""Side-by-side measurements. See docs/benchmarks.md."""
