"""The peers. Each runs in an environment of its own, and answers calls over a pipe."""
