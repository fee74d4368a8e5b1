"""Task files with a row for each task: CSV, JSONL, YAML, workbooks and Parquet."""
