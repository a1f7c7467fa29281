"""What every layer needs: errors, arrays, compiled kernels, threads and progress."""
