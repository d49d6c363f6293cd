"""What knows no game: errors, files, threads, clocks, jit. Use all but `numba_internals`."""
