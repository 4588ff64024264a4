"""The benchmark: makes workloads, runs hgclue and its baselines in results, and reports ratios."""
