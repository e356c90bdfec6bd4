"""The parts of `cascade`: descriptors, networks, their training, and the confidence."""
