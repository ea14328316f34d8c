"""Bad input, tried at full size. benchmarks/README.md has the results."""
