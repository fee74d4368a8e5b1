tasks: tasks.csv
expected-column: queue
skill: route-tickets
model: local/HuggingFaceTB/SmolLM2-135M-Instruct
max-tokens: 12
evolver: examples
