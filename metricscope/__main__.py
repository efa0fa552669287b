"""`python -m metricscope` is the `metricscope` command."""

import sys

from metricscope.cli import main

if __name__ == "__main__":
    sys.exit(main())
