"""The Metricscope dashboard and command line. Programs should import `metrics_core` instead."""
