"""Makes OpenTelemetry traces, and writes or sends them."""
