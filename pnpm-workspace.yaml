packages:
  - packages/*
  - examples/*
  - benchmarks

nodeVersion: 24.24.0

allowBuilds:
  esbuild: true
  node: true
