AblateResult:
  status: finished|paused|waiting|running
  reason: string or null
  spent: object
  spent.usd: number
  spent.attempts: integer
  spent.by_role: object
  spent.unconfirmed_usd: number
  spent.unmetered: array
  spent.reported: object or null
  spent.reported.input_tokens: integer
  spent.reported.output_tokens: integer
  spent.reported.usd: number
  warnings: array
  opened: array
  out: string
  progress: object or null
  progress.phase: string
  progress.done: integer
  progress.total: integer or null
  progress.stalled: boolean
  waiting_for: evolver|judge or null
  workspace: string or null
  brief: string or null
  tasks: integer
  score: number or null
  margin: number or null
  parts: array
  parts[]: object
  parts[].name: string
  parts[].kind: skill|section|examples|file|harness
  parts[].tokens: integer
  parts[].verdict: helps|harms|unclear|needed
  parts[].effect: object or null
  parts[].effect.tasks: integer
  parts[].effect.groups: integer
  parts[].effect.repeats: integer
  parts[].effect.baseline: number or null
  parts[].effect.evolved: number or null
  parts[].effect.gain: number
  parts[].effect.ci95: array
  parts[].effect.p: number
  parts[].effect.p_exact: number or null
  parts[].effect.missing: integer
  parts[].effect.fixed: array
  parts[].effect.broken: array
  parts[].effect.by_category: object
  parts[].effect.by_category[]: object
  parts[].effect.by_category[].tasks: integer
  parts[].effect.by_category[].baseline: number
  parts[].effect.by_category[].evolved: number
  parts[].effect.calls: object or null
  parts[].effect.calls.baseline: number
  parts[].effect.calls.evolved: number
  parts[].effect.cost: object or null
  parts[].effect.cost.baseline: number
  parts[].effect.cost.evolved: number
  parts[].effect.cost.ratio: number or null
  parts[].effect.cost.ci95: array or null
  parts[].effect.cost.unit: usd|tokens|seconds
  parts[].effect.tokens: object or null
  parts[].effect.tokens.baseline: number
  parts[].effect.tokens.evolved: number
  parts[].effect.tokens.ratio: number or null
  parts[].effect.tokens.ci95: array or null
  parts[].effect.tokens.unit: usd|tokens|seconds
  parts[].effect.seconds: object or null
  parts[].effect.seconds.baseline: number
  parts[].effect.seconds.evolved: number
  parts[].effect.seconds.ratio: number or null
  parts[].effect.seconds.ci95: array or null
  parts[].effect.seconds.unit: usd|tokens|seconds
  parts[].effect.metrics: object
  parts[].effect.metrics[]: object
  parts[].effect.metrics[].baseline: number
  parts[].effect.metrics[].evolved: number
  parts[].effect.broken_guards: object
  parts[].unused: boolean
  prunings: array
  prunings[]: object
  prunings[].removed: array
  prunings[].tokens_saved: integer
  prunings[].effect: object
  prunings[].effect.tasks: integer
  prunings[].effect.groups: integer
  prunings[].effect.repeats: integer
  prunings[].effect.baseline: number or null
  prunings[].effect.evolved: number or null
  prunings[].effect.gain: number
  prunings[].effect.ci95: array
  prunings[].effect.p: number
  prunings[].effect.p_exact: number or null
  prunings[].effect.missing: integer
  prunings[].effect.fixed: array
  prunings[].effect.broken: array
  prunings[].effect.by_category: object
  prunings[].effect.by_category[]: object
  prunings[].effect.by_category[].tasks: integer
  prunings[].effect.by_category[].baseline: number
  prunings[].effect.by_category[].evolved: number
  prunings[].effect.calls: object or null
  prunings[].effect.calls.baseline: number
  prunings[].effect.calls.evolved: number
  prunings[].effect.cost: object or null
  prunings[].effect.cost.baseline: number
  prunings[].effect.cost.evolved: number
  prunings[].effect.cost.ratio: number or null
  prunings[].effect.cost.ci95: array or null
  prunings[].effect.cost.unit: usd|tokens|seconds
  prunings[].effect.tokens: object or null
  prunings[].effect.tokens.baseline: number
  prunings[].effect.tokens.evolved: number
  prunings[].effect.tokens.ratio: number or null
  prunings[].effect.tokens.ci95: array or null
  prunings[].effect.tokens.unit: usd|tokens|seconds
  prunings[].effect.seconds: object or null
  prunings[].effect.seconds.baseline: number
  prunings[].effect.seconds.evolved: number
  prunings[].effect.seconds.ratio: number or null
  prunings[].effect.seconds.ci95: array or null
  prunings[].effect.seconds.unit: usd|tokens|seconds
  prunings[].effect.metrics: object
  prunings[].effect.metrics[]: object
  prunings[].effect.metrics[].baseline: number
  prunings[].effect.metrics[].evolved: number
  prunings[].effect.broken_guards: object
  prunings[].no_worse: boolean
  pruned: string or null
  next: string or null
BadInput: an exception
Brief: (text='', role='evolver', mode='', alone=False, single_call=False, focus=(), traces=<factory>, donor=None, declares=None)
CheckResult:
  tasks: array
  tasks[]: object
  tasks[].id: string
  tasks[].input: string
  tasks[].expected: any
  tasks[].split: train|val|test or null
  warnings: array
  near_duplicates: array
  oracle: object or null
  oracle.tasks: integer
  oracle.reference_fails: array
  oracle.pass_untouched: array
  oracle.no_reference: array
  oracle.untried: array
  oracle.spent: object
  oracle.spent.usd: number
  oracle.spent.attempts: integer
  oracle.spent.by_role: object
  oracle.spent.unconfirmed_usd: number
  oracle.spent.unmetered: array
  oracle.spent.reported: object or null
  oracle.spent.reported.input_tokens: integer
  oracle.spent.reported.output_tokens: integer
  oracle.spent.reported.usd: number
  oracle.cannot_run: array
  oracle.reasons: object
CompareResult:
  status: finished|paused|waiting|running
  reason: string or null
  spent: object
  spent.usd: number
  spent.attempts: integer
  spent.by_role: object
  spent.unconfirmed_usd: number
  spent.unmetered: array
  spent.reported: object or null
  spent.reported.input_tokens: integer
  spent.reported.output_tokens: integer
  spent.reported.usd: number
  warnings: array
  opened: array
  out: string
  progress: object or null
  progress.phase: string
  progress.done: integer
  progress.total: integer or null
  progress.stalled: boolean
  waiting_for: evolver|judge or null
  workspace: string or null
  brief: string or null
  rows: array
  rows[]: object
  rows[].benchmark: string
  rows[].model: string
  rows[].tasks: integer
  rows[].cells: array
  rows[].cells[]: object
  rows[].cells[].skill: string
  rows[].cells[].score: number or null
  rows[].cells[].ci95: array
  rows[].cells[].missing: integer
  rows[].cells[].usd: number
  rows[].cells[].effect: object or null
  rows[].cells[].effect.tasks: integer
  rows[].cells[].effect.groups: integer
  rows[].cells[].effect.repeats: integer
  rows[].cells[].effect.baseline: number or null
  rows[].cells[].effect.evolved: number or null
  rows[].cells[].effect.gain: number
  rows[].cells[].effect.ci95: array
  rows[].cells[].effect.p: number
  rows[].cells[].effect.p_exact: number or null
  rows[].cells[].effect.missing: integer
  rows[].cells[].effect.fixed: array
  rows[].cells[].effect.broken: array
  rows[].cells[].effect.by_category: object
  rows[].cells[].effect.by_category[]: object
  rows[].cells[].effect.by_category[].tasks: integer
  rows[].cells[].effect.by_category[].baseline: number
  rows[].cells[].effect.by_category[].evolved: number
  rows[].cells[].effect.calls: object or null
  rows[].cells[].effect.calls.baseline: number
  rows[].cells[].effect.calls.evolved: number
  rows[].cells[].effect.cost: object or null
  rows[].cells[].effect.cost.baseline: number
  rows[].cells[].effect.cost.evolved: number
  rows[].cells[].effect.cost.ratio: number or null
  rows[].cells[].effect.cost.ci95: array or null
  rows[].cells[].effect.cost.unit: usd|tokens|seconds
  rows[].cells[].effect.tokens: object or null
  rows[].cells[].effect.tokens.baseline: number
  rows[].cells[].effect.tokens.evolved: number
  rows[].cells[].effect.tokens.ratio: number or null
  rows[].cells[].effect.tokens.ci95: array or null
  rows[].cells[].effect.tokens.unit: usd|tokens|seconds
  rows[].cells[].effect.seconds: object or null
  rows[].cells[].effect.seconds.baseline: number
  rows[].cells[].effect.seconds.evolved: number
  rows[].cells[].effect.seconds.ratio: number or null
  rows[].cells[].effect.seconds.ci95: array or null
  rows[].cells[].effect.seconds.unit: usd|tokens|seconds
  rows[].cells[].effect.metrics: object
  rows[].cells[].effect.metrics[]: object
  rows[].cells[].effect.metrics[].baseline: number
  rows[].cells[].effect.metrics[].evolved: number
  rows[].cells[].effect.broken_guards: object
  rows[].cells[].verdict: improved|worse|inconclusive|unchanged|blocked or null
  next: string or null
EnvironmentFactory:
  close: (self)
  prompts: (self, count)
EvalResult:
  status: finished|paused|waiting|running
  reason: string or null
  spent: object
  spent.usd: number
  spent.attempts: integer
  spent.by_role: object
  spent.unconfirmed_usd: number
  spent.unmetered: array
  spent.reported: object or null
  spent.reported.input_tokens: integer
  spent.reported.output_tokens: integer
  spent.reported.usd: number
  warnings: array
  opened: array
  out: string
  progress: object or null
  progress.phase: string
  progress.done: integer
  progress.total: integer or null
  progress.stalled: boolean
  waiting_for: evolver|judge or null
  workspace: string or null
  brief: string or null
  tasks: integer
  attempts: integer
  score: number or null
  ci95: array
  missing: integer
  judge_agreement: number or null
  causes: object
  metrics: object
  next: string or null
RunResult:
  status: finished|paused|waiting|running
  reason: string or null
  spent: object
  spent.usd: number
  spent.attempts: integer
  spent.by_role: object
  spent.unconfirmed_usd: number
  spent.unmetered: array
  spent.reported: object or null
  spent.reported.input_tokens: integer
  spent.reported.output_tokens: integer
  spent.reported.usd: number
  warnings: array
  opened: array
  out: string
  progress: object or null
  progress.phase: string
  progress.done: integer
  progress.total: integer or null
  progress.stalled: boolean
  waiting_for: evolver|judge or null
  workspace: string or null
  brief: string or null
  stopped_by: rounds|budget|max_attempts|patience|test_now or null
  verdict: improved|worse|inconclusive|unchanged|blocked or null
  goal: score|cost
  advice: string or null
  sealed: boolean
  unsealed_because: array
  test: object or null
  test.tasks: integer
  test.groups: integer
  test.repeats: integer
  test.baseline: number or null
  test.evolved: number or null
  test.gain: number
  test.ci95: array
  test.p: number
  test.p_exact: number or null
  test.missing: integer
  test.fixed: array
  test.broken: array
  test.by_category: object
  test.by_category[]: object
  test.by_category[].tasks: integer
  test.by_category[].baseline: number
  test.by_category[].evolved: number
  test.calls: object or null
  test.calls.baseline: number
  test.calls.evolved: number
  test.cost: object or null
  test.cost.baseline: number
  test.cost.evolved: number
  test.cost.ratio: number or null
  test.cost.ci95: array or null
  test.cost.unit: usd|tokens|seconds
  test.tokens: object or null
  test.tokens.baseline: number
  test.tokens.evolved: number
  test.tokens.ratio: number or null
  test.tokens.ci95: array or null
  test.tokens.unit: usd|tokens|seconds
  test.seconds: object or null
  test.seconds.baseline: number
  test.seconds.evolved: number
  test.seconds.ratio: number or null
  test.seconds.ci95: array or null
  test.seconds.unit: usd|tokens|seconds
  test.metrics: object
  test.metrics[]: object
  test.metrics[].baseline: number
  test.metrics[].evolved: number
  test.broken_guards: object
  caveats: array
  caveats[]: object
  caveats[].kind: string
  caveats[].text: string
  audit: object or null
  audit.checked: boolean
  audit.raw: object or null
  audit.raw.baseline: number or null
  audit.raw.evolved: number or null
  audit.raw.gain: number
  audit.raw.ci95: array
  audit.zeroed: integer
  audit.unreviewed: integer
  audit.zeroed_in_training: integer
  audit.findings: array
  audit.findings[]: object
  audit.findings[].kind: grader|answers|hard-coding|one-reply|hedging
  audit.findings[].ruling: cheated|unreviewed|cleared
  audit.findings[].split: train|val|test
  audit.findings[].candidate: string
  audit.findings[].attempts: integer
  audit.findings[].tasks: array
  audit.findings[].evidence: string
  audit.findings[].judge: string or null
  audit.findings[].reason: string
  audit.copied: object
  audit.copied.tasks: integer
  audit.copied.words: integer
  audit.copied.in_examples: integer
  audit.copied.added_words: integer
  audit.test_openings: integer
  search_score: object or null
  search_score.start: number
  search_score.best: number
  strategy: string
  rounds: array
  rounds[]: object
  rounds[].round: integer
  rounds[].parent: string
  rounds[].merged_with: string or null
  rounds[].role: string
  rounds[].train_score: number or null
  rounds[].flaky: integer
  rounds[].candidate: string or null
  rounds[].explanation: string
  rounds[].problems: array
  decisions: array
  decisions[]: object
  decisions[].round: integer
  decisions[].candidate: string
  decisions[].gate: string
  decisions[].accepted: boolean
  decisions[].reason: string
  decisions[].numbers: object
  decisions[].cell: string or null
  train_gain: number or null
  retention: number or null
  start: string
  final: string
  best: string
  prompt: string or null
  rules: string or null
  folds: array
  folds[]: object
  folds[].tasks: array
  folds[].rounds: array
  folds[].rounds[]: object
  folds[].rounds[].round: integer
  folds[].rounds[].parent: string
  folds[].rounds[].merged_with: string or null
  folds[].rounds[].role: string
  folds[].rounds[].train_score: number or null
  folds[].rounds[].flaky: integer
  folds[].rounds[].candidate: string or null
  folds[].rounds[].explanation: string
  folds[].rounds[].problems: array
  folds[].final: string or null
  next: string or null
Search:
  allowance: (self, shares=1)
  ancestry: (self, candidate)
  ask: async (self, kind, about, scores, brief)
  consult: async (self, kind, text)
  decide: (self, candidate, gate, accepted, reason, cell=None, **numbers)
  declared: (self, kind)
  demonstrate: async (self, candidate, task)
  diagnose: async (self, candidate, scores)
  edit: async (self, parent, scores, brief=Ellipsis)
  evaluate: async (self, candidate, tasks=None, repeats=None)
  keep: (self, candidate)
  merge: async (self, one, other, scores)
  offer: async (self, parent, files, explanation)
  random: (self, purpose)
  reward: (self, role, value)
  rounds: (self)
VerifyResult:
  status: finished|paused|waiting|running
  reason: string or null
  spent: object
  spent.usd: number
  spent.attempts: integer
  spent.by_role: object
  spent.unconfirmed_usd: number
  spent.unmetered: array
  spent.reported: object or null
  spent.reported.input_tokens: integer
  spent.reported.output_tokens: integer
  spent.reported.usd: number
  warnings: array
  opened: array
  out: string
  progress: object or null
  progress.phase: string
  progress.done: integer
  progress.total: integer or null
  progress.stalled: boolean
  waiting_for: evolver|judge or null
  workspace: string or null
  brief: string or null
  verdict: written|held|regressed or null
  contract: string or null
  tasks: integer
  uncovered: integer
  change: object or null
  change.promised: number
  change.found: number
  change.gain: number
  change.ci95: array
  broken: array
  weaker: array
  checks: array
  checks[]: object
  checks[].id: string
  checks[].state: held|broken|weaker|missing
  checks[].promised: array
  checks[].found: array
  checks[].input: string
  checks[].output: string
  checks[].why: string
  missing: integer
  next: string or null
aablate: async (run=None, *, config=None, progress=True, **settings)
ablate: (run=None, *, config=None, progress=True, **settings)
acheck: async (*, config=None, progress=True, **settings)
acompare: async (*, progress=True, **settings)
aevaluate: async (*, config=None, progress=True, **settings)
aevaluate_many: async (*, progress=True, **settings)
aresume: async (out, *, config=None, regrade=False, progress=True, **settings)
arun: async (*, config=None, progress=True, **settings)
averify: async (*, write=False, config=None, progress=True, **settings)
check: (*, config=None, progress=True, **settings)
compare: (*, progress=True, **settings)
evaluate: (*, config=None, progress=True, **settings)
evaluate_many: (*, progress=True, **settings)
resume: (out, *, config=None, regrade=False, progress=True, **settings)
run: (*, config=None, progress=True, **settings)
verify: (*, write=False, config=None, progress=True, **settings)
