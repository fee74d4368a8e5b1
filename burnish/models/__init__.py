"""One small interface over every provider. Each SDK is imported only when it is used."""
