# `Table`, in readers/clients/languages/table.py, explains each key.
grammar: kotlin.language
operators: KOTLIN
syntax:
  identifier this_expression: name name=.
  number_literal float_literal: number name=.
  string_literal multiline_string_literal: string **
  string_content escape_sequence: text name=.
  parenthesized_expression interpolation function_body property_delegate variable_declaration: same 0
  value_argument annotated_lambda: same -1
  as_expression: same left
  navigation_expression: member name=-1 0
  index_expression: index 0 1
  call_expression: call 0 *:value_arguments/* *:annotated_lambda
  binary_expression: binary name=operator left right
  unary_expression: unary name=operator argument
  if_expression: if 0 1 2
  block anonymous_initializer: block **
  for_statement: loop =0 1 2
  while_statement do_while_statement: loop **
  when_entry catch_block: maybe **
  function_declaration: function name=name +:function_value_parameters/:parameter :function_body
  lambda_literal: function +:lambda_parameters/* {*}
  class_declaration object_declaration companion_object: class name=name +:primary_constructor/:class_parameters/* +:class_body/*
  parameter class_parameter: default :identifier >
  property_declaration: bind :variable_declaration :property_delegate|:variable_declaration/> :getter
  assignment: assign name=operator left right
  return_expression: return 0
  import package_header modifiers lambda_parameters: other
constants: {this: this, "true": true, "false": false, "null": null, System.getenv: env}
entry_functions: [main]
declares: '(?m)^(?:\w+ )*(?:class|object|va[lr]|fun) +{}\b'
fails: 'throw\b|error\('
calls:
  env: env env.get env.getValue env.getOrDefault env.getOrElse System.getProperty
  convert: .toInt .toLong .toIntOrNull .toLongOrNull Integer.parseInt
  same: .toString .trim .getString requireNotNull checkNotNull .toMillis
  with_receiver: .apply .also
  on_receiver: .let .run
  run: lazy run
  math: minOf maxOf
  setting: .property .propertyOrNull .getProperty .getRequiredProperty
  time: Duration.ofSeconds Duration.ofMinutes Duration.ofHours Duration.ofMillis
    TimeUnit.SECONDS.toMillis TimeUnit.MINUTES.toMillis TimeUnit.HOURS.toMillis
  options: HikariConfig HikariDataSource
  pure: println Database.connect .dataSource .using
