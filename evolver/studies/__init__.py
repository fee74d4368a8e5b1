"""Questions about skills that exist: what each part is worth, if it transfers, if it holds."""
