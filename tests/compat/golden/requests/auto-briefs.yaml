- |-
  Round 1 of 4. The solver's results with what is now in `candidate/` are in
  `evidence/round-1/`. Improve it.
  This edit's trials may take 36 attempts.

  The solver is scripted. It answers in one reply of at most 32000 tokens, with no
  tools. Its system prompt is the text of every `SKILL.md` below the frontmatter, and of any
  `references/*.md` beside it. A block like this one is taken out of that text and replayed as an
  earlier exchange, in the order written. Small models follow such turns where they ignore prose.

      <worked-example>
      <input>a task's input</input>
      <output>the whole reply that would be right</output>
      </worked-example>

  An answer passes only if it equals the expected one, apart from case and outer spaces.

  To see what a draft does before you hand it in, call `try`, which returns the outputs and grades.
  Its arguments are training tasks' ids, `--failing` or `--all`; `--input TEXT` for an input of your
  own, ungraded; and `--draft FOLDER`, more than once, to set side by side `candidate`, copies of it
  under `notes/`, or `parent`.
  If you expect nothing from further rounds, with or without an edit now, end by calling `done`.

  Training score 75.0%: 9 of 12 tasks solved, 3 failing.
- |-
  Round 2 of 4. The solver's results with what is now in `candidate/` are in
  `evidence/round-2/`. Improve it.
  This edit's trials may take 36 attempts.

  Your last edit seemed to do harm, and has been undone: of 12 tasks it fixed 0 and broke 9, where luck could flip about 2 each way; allowing for luck, its net effect is about -7.6 tasks (-9.7 to -5.5). It is in `history/`. Keep any
  part of it that was sound.
  It seems to have broken these, whose attempts are in `undone/`: train-0, train-1, train-2, train-4, train-5, train-6, train-8, train-9, train-10.
  See also `evidence/round-2/undone/`.

  Training score 75.0%: 9 of 12 tasks solved, 3 failing.
- |-
  Round 3 of 4. The solver's results with what is now in `candidate/` are in
  `evidence/round-3/`. Improve it.
  This edit's trials may take 36 attempts.

  Training score 75.0%: 9 of 12 tasks solved, 3 failing.
- |-
  Round 4 of 4. The solver's results with what is now in `candidate/` are in
  `evidence/round-4/`. Improve it.
  This edit's trials may take 36 attempts.

  Progress has stalled, so `candidate/` is the start again. Find a new way to win the tasks that your
  best candidate still fails. What you write will be merged into that one, so do not repeat it.

  Work on these tasks: train-3, train-7, train-11.

  Training score 75.0%: 9 of 12 tasks solved, 3 failing.
