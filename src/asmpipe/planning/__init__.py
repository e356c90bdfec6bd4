"""What the Snakefile works out before any job: settings, shards, sources and resources."""
