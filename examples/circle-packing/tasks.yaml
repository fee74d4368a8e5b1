- id: 26-circles
  input: >-
    Place 26 circles inside the unit square, from (0, 0) to (1, 1), so that the sum of their radii
    is as large as possible. They may touch but not overlap. Answer within 60 seconds, with nothing
    but JSON of the form [[x, y, r], ...].
