import hgclue

hits = hgclue.read_table("hits.csv")
result = hits.run_clue(preset="hgcal-silicon")
outlier_count = (result.cluster_index < 0).sum()
print(result.summary["clusters"], "clusters,", outlier_count, "outliers")
