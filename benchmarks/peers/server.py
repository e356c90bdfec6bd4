"""Runs in a peer's environment: `python -m benchmarks.peers.server MODULE`."""

import os
import pickle
import sys
from importlib import import_module


def main() -> None:
    # The libraries print, so answers go out on a descriptor of their own.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    peer = import_module(f"benchmarks.peers.{sys.argv[1]}")
    while sys.stdin.buffer.peek(1):
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(peer, function)(*arguments), answers)
        answers.flush()


if __name__ == "__main__":
    main()
