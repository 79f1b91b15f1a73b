# `Table`, in readers/clients/languages/table.py, explains each key.
grammar: ruby.language
operators: RUBY
syntax:
  identifier constant nil true false: name name=.
  integer float: number name=.
  string: string **
  string_content escape_sequence simple_symbol: text name=.
  interpolation argument_list: same -1
  parenthesized_statements then else begin block_body body_statement: block **
  scope_resolution: member name=name scope
  element_reference: index object 1
  call: send name=method receiver *arguments/* *block
  array left_assignment_list right_assignment_list: list **
  pair: pair name=key value
  binary: binary name=operator left right
  unary: unary name=operator operand
  if elsif conditional if_modifier: if condition consequence|body alternative
  unless unless_modifier: if condition alternative consequence|body
  while until for while_modifier until_modifier: loop **
  case rescue rescue_modifier: maybe **
  block do_block: function +parameters/* body
  method singleton_method: function name=name +parameters/* body
  optional_parameter: default name value
  assignment operator_assignment: assign name=operator left right
  return: return 0
  yield: yield
constants: {"true": true, "false": false, nil: null, ENV: env}
assigning_declares: true
fails: '(?:raise|abort|fail)\b'
calls:
  env: env.fetch
  has_env: env.key? env.has_key? env.include?
  convert: Integer
  leading_or_zero: .to_i
  same: .to_s .strip .to_json .inspect .freeze .chomp
  presence: .presence
  present: .present?
  blank: .blank? .nil? .empty?
  math: .min .max .ceil .floor .round
  cpus: Etc.nprocessors Concurrent.physical_processor_count Concurrent.processor_count Concurrent.available_processor_count
