- id: auditscan
  name: auditscan
  description: Audit what the staged change introduces.
  language: rust
  entry: auditscan scan --staged
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: auditscan-tree
  name: auditscan (whole tree)
  description: Audit the whole working tree.
  language: rust
  entry: auditscan scan
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
