- id: bizguard
  name: BizGuard
  entry: bizguard check --staged --fail-on incomplete
  language: system
  pass_filenames: false
  always_run: true
