"""Running a strategy, with every call recorded so that a resume can replay it."""
