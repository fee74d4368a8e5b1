"""`local/` models, which run in this process through transformers."""
