"""Where attempts are made and graded: on this machine, or on the nodes of a Ray cluster."""
