"""One module for each table of the benchmark. Each defines `SUITE`."""
