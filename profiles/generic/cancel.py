#!/usr/bin/env python3
"""Cancel jobs from submit.py."""

import subprocess
import sys

from schedulers import scheduler

numbers = [job.partition(":")[0] for job in sys.argv[1:]]
sys.exit(subprocess.run([scheduler().cancel, *numbers], check=False).returncode)
