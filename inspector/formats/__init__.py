"""One package a harness. Raw JSON goes no further than these."""
