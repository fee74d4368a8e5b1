- id: durations
  category: parsing
  test_files: [hidden/run.py, hidden/test_durations.py]
  input: >-
    Create durations.py with parse_duration(text), which turns text like '1h 30m' into a whole
    number of seconds. Each part is digits directly followed by w, d, h, m or s, in either case.
    Spaces are optional around parts. Units go from largest to smallest, each at most once. One
    leading minus negates the whole. Raise ValueError for anything else, including text with no
    parts.

- id: page_ranges
  category: parsing
  test_files: [hidden/run.py, hidden/test_page_ranges.py]
  input: >-
    Create page_ranges.py with parse_pages(text, last), for a print dialog. The text holds
    comma-separated pages and inclusive ranges, such as '1-3, 7'. '-3' starts at page 1, '8-' runs
    to the last page, and '5-3' counts down. Ignore spaces around numbers. Return a list of pages in
    the order given, each only the first time it occurs. Blank text means every page. Raise
    ValueError for an empty part, a lone dash, a page outside 1 to last, or any other text.

- id: env_file
  category: parsing
  test_files: [hidden/run.py, hidden/test_env_file.py]
  input: >-
    Create env_file.py with parse_env(text), which returns a dict from lines of NAME=value. Skip
    blank lines and those whose first visible character is '#'. Drop a leading 'export ' and spaces
    around names and values. A value that starts and ends with the same kind of quote, single or
    double, loses that pair and is otherwise kept exactly. In any other value, a '#' after a space
    starts a comment. The last value for a name wins. Names are ASCII letters, digits and
    underscores, not starting with a digit. For a bad line, raise ValueError with 'line N' in the
    message, counting every line from 1.

- id: shares
  category: numbers
  test_files: [hidden/run.py, hidden/test_shares.py]
  input: >-
    Create shares.py with split_cents(total, weights), which divides an integer total in proportion
    to integer weights and returns a list of integers with exactly that sum. Round each share down,
    then give the spare cents one each to the largest remainders, the earlier share winning a tie.
    Split a negative total like its absolute value, with the signs flipped. Be exact for totals of
    any size. Raise ValueError if a weight is negative or none is positive.

- id: byte_sizes
  category: numbers
  test_files: [hidden/run.py, hidden/test_byte_sizes.py]
  input: >-
    Create byte_sizes.py with format_size(count), which writes an integer number of bytes like '512
    B' or '1.5 KiB'. The units are B, KiB, MiB, GiB and TiB, each 1024 times the last. Round to one
    decimal, halves away from zero, and drop a trailing '.0'. Use the smallest unit in which the
    rounded size is under 1024, or TiB if there is none. Keep the sign of a negative count.

- id: copy_names
  category: text
  test_files: [hidden/run.py, hidden/test_copy_names.py]
  input: >-
    Create copy_names.py with free_name(name, taken), which returns the file name unchanged unless
    it is in the list taken, ignoring case. Otherwise put ' (N)' before the extension, with the
    lowest free N from 2. If the name already has such a number there, replace it, counting up from
    that number. The extension starts at the last dot, except that a leading dot starts none and
    '.tar.gz', in any case, is one extension. Keep the name's own case.

- id: placeholders
  category: text
  test_files: [hidden/run.py, hidden/test_placeholders.py]
  input: >-
    Create placeholders.py with fill(template, values). Replace each '{name}' with str() of that
    entry of the dict values. A dotted name such as '{user.city}' looks into nested dicts. An entry
    is absent if it is missing or None, or its path runs through something other than a dict.
    '{name|text}' gives the text, which may be empty, for an absent entry; without that, raise
    KeyError with the whole name. '{{' and '}}' give single braces, and any other unpaired brace
    raises ValueError. Never expand inserted values again.

- id: text_columns
  category: text
  test_files: [hidden/run.py, hidden/test_text_columns.py]
  input: >-
    Create text_columns.py with align(rows), which lays out a list of lists as lines joined by
    newlines, with none at the end. Show cells with str(), and None as empty. Pad short rows with
    empty cells. Each column is as wide as its widest cell, and two spaces part the columns. The
    first row is the header. A column is right-aligned, header included, if below the header it has
    at least one int or float and otherwise only None; a bool is not a number. Other columns are
    left-aligned. No line ends in a space. No rows give ''.

- id: workdays
  category: time
  test_files: [hidden/run.py, hidden/test_workdays.py]
  input: >-
    Create workdays.py with add_workdays(start, count, holidays=(), weekend=(5, 6)). Return the date
    that is count working days after the date start, or before it if count is negative, never
    counting start itself. A count of 0 gives start if it is a working day, and otherwise the next
    one. weekend holds date.weekday() numbers. holidays is any iterable of dates, perhaps a
    generator. Raise ValueError if the weekend covers the whole week.

- id: free_slots
  category: time
  test_files: [hidden/run.py, hidden/test_free_slots.py]
  input: >-
    Create free_slots.py with find_slots(busy, opens, closes, minimum=1). Times are 'HH:MM' strings,
    up to '24:00'. busy is a list of (start, end) pairs, which may be unsorted, overlap, or lie
    outside the opening hours. Return in order, as (start, end) tuples, the free stretches within
    those hours that last at least minimum minutes. Never return an empty stretch. A booking of no
    length splits nothing, and one that ends before it starts raises ValueError. Do not change busy.

- id: renewals
  category: time
  files: [stubs/renewals.py]
  test_files: [hidden/run.py, hidden/test_renewals.py]
  input: >-
    Repair renewal_dates(start, count, months=1) in renewals.py. It should list the next count
    renewals after the date start, one every so many calendar months. Each falls on start's day of
    the month, or on the last day of a month too short for that. If start is the last day of its
    month, so is every renewal. Raise ValueError if count is negative or months is under 1.

- id: layers
  category: data
  test_files: [hidden/run.py, hidden/test_layers.py]
  input: >-
    Create layers.py with overlay(base, patch), which returns the dict base with the dict patch
    applied. Dicts merge at every depth, and other values replace what was there. None in a patch
    removes the key, if present. A patch key such as 'tags+' appends its list to the list under
    'tags', which starts empty if missing; raise TypeError if either is not a list. These rules also
    hold inside a patch's dict that has no dict to merge with. Change neither argument, and share no
    list or dict with them.

- id: build_stages
  category: data
  test_files: [hidden/run.py, hidden/test_build_stages.py]
  input: >-
    Create build_stages.py with stages(needs, done=()). needs maps each job's name to a list of the
    jobs it needs. Return a list of stages, each a sorted list of names, with every job in the
    earliest stage that follows all it needs. A job named only as a need is still a job, and a need
    may be listed twice. Jobs in done are left out and count as met, whatever they need themselves.
    Raise ValueError for a cycle among the remaining jobs, even of one job. Handle chains 1,500 jobs
    long.

- id: uploads
  category: data
  test_files: [hidden/run.py, hidden/test_uploads.py]
  input: >-
    Create uploads.py with batches(texts, max_bytes, max_count), which returns an iterator of lists
    that keep the strings in order. Fill each list as far as max_count strings and max_bytes allow.
    A list's size is that of its strings joined by newlines, in UTF-8. A string too large by itself
    goes in a list of its own. Never yield an empty list. texts may be endless, so read it lazily.
    If a limit is under 1, raise ValueError at the call, not on iteration.

- id: quota
  category: state
  test_files: [hidden/run.py, hidden/test_quota.py]
  input: >-
    Create quota.py with a class Quota(limit, window). Its method spend(key, now, cost=1) returns
    True and records the cost if the key's costs in the last window seconds, with this one, come to
    at most limit. Otherwise it returns False and records nothing. A cost exactly window seconds old
    no longer counts. Keys are independent. If now is earlier than a time already given to this
    object, for any key and even in a refused call, use that later time instead. Raise ValueError if
    cost is not positive.

- id: history
  category: state
  files: [stubs/history.py]
  test_files: [hidden/run.py, hidden/test_history.py]
  input: >-
    Repair the class History(state, limit=10) in history.py. record(state) makes a state current and
    forgets what could be redone, but does nothing if it equals the current one. undo() and redo()
    take one step and return the current state, staying put if there is no step to take. Only the
    latest limit steps can be undone, and limit may be 0. Keep the attribute current. Changing an
    object after passing it in, at any depth, must not change the history.
