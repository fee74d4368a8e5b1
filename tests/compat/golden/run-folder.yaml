format: 1
tables:
- CREATE TABLE attempts ( key TEXT PRIMARY KEY, candidate TEXT NOT NULL, task TEXT NOT NULL, repeat INTEGER NOT NULL, record TEXT NOT NULL)
- CREATE INDEX attempts_of ON attempts (candidate, repeat)
- CREATE TABLE grades ( attempt TEXT NOT NULL, grader TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (attempt, grader))
- CREATE TABLE inputs (id INTEGER PRIMARY KEY, record TEXT NOT NULL)
- CREATE TABLE reservations ( id INTEGER PRIMARY KEY, role TEXT NOT NULL, usd REAL NOT NULL, attempts INTEGER NOT NULL)
- CREATE TABLE settlements ( reservation INTEGER PRIMARY KEY, usd REAL NOT NULL, attempts INTEGER NOT NULL, usage TEXT)
- CREATE TABLE steps (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, record TEXT NOT NULL)
- CREATE TABLE turns (id INTEGER PRIMARY KEY, role TEXT NOT NULL, record TEXT NOT NULL)
files:
- best
- candidates.git
- ledger.sqlite
- report.html
- result.json
- settings.json
- workspace
