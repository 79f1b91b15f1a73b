# A total depends on files that a commit leaves alone or deletes, so both hooks always run and take
# no file names. They are verbose because pre-commit would hide the warnings of a hook that passes.
- id: poollint
  name: poollint
  description: Check the connection pools of the whole repository.
  entry: poollint check --tracked
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: poollint-new
  name: poollint (new findings)
  description: Fail only on what this commit makes worse.
  entry: poollint check --tracked --base HEAD
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
