tasks: tasks.csv
skill: start.md
model: local/HuggingFaceTB/SmolLM2-135M-Instruct
max-tokens: 10
strategy: evoskill
rounds: 3
brief: Processor time is short, so keep the skill, with its examples, under about 2,000 tokens.
