"""Tables too large for memory. A sample is read as any table is, and the test runs on blocks on disk."""
