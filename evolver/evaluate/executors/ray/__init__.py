"""`--executor ray`: attempts and grading on the nodes of a Ray cluster."""
