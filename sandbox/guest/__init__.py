"""Scripts that run inside a sandbox. They import no Burnish."""
