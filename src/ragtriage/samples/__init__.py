"""What is judged: the Sample type, file readers, the benchmark and the Parquet format."""
