tasks: tasks.csv
skill: start.md
solver: harness
reference: labelled.csv
model: local/HuggingFaceTB/SmolLM2-135M-Instruct
max-tokens: 20
strategy: evoskill
rounds: 3
concurrency: 8
brief: >-
  reference/labelled.csv holds more labelled messages, none of them a training task. If the harness
  needs them, copy that file into it unchanged and derive everything else at run time, with the
  standard library, in under half a second. The harness must ask the model on every task, and the
  reply must have a say in the answer. Processor time is short, so send the model no more than about
  250 tokens for a task, apart from an opening that every task shares.
