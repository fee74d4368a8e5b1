"""Reading the user's skills and harness as the starting candidate."""
