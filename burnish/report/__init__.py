"""A run as a page, a Markdown summary or CSV. All three are drawn from `reading.Run`."""
