# On a Dask cluster. Needs the extra [dask], here and on the workers.
name: dask
address: null  # a scheduler's, as in tcp://HOST:8786; null starts a cluster on this machine
workers: null  # partitions at once; null: one for each worker, and for a local cluster each core
partition: 100  # items; a killed worker loses at most one partition
