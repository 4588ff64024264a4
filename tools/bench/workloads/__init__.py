"""Scripts that write synthetic events as CSV."""
