# `Table`, in readers/clients/languages/table.py, explains each key.
grammar: c_sharp.language
operators: CSHARP
syntax:
  identifier implicit_parameter predefined_type null_literal boolean_literal this: name name=.
  generic_name: name name=0
  integer_literal real_literal: number name=.
  string_literal verbatim_string_literal: string **
  interpolated_string_expression: string *:string_content,interpolation,escape_sequence
  string_literal_content string_content escape_sequence: text name=.
  interpolation: same 1
  parenthesized_expression expression_statement global_statement arrow_expression_clause: same 0
  await_expression: same 0
  argument: same -1
  cast_expression: same value
  qualified_name: same name
  postfix_unary_expression: unary name=^ 0
  prefix_unary_expression: unary name=^ 0
  member_access_expression: member name=name/0|name expression
  element_access_expression: index expression subscript/0
  invocation_expression: call function *arguments/*
  object_creation_expression: call type *arguments/* *initializer
  implicit_object_creation_expression: call ../../type *:argument_list/* *:initializer_expression
  initializer_expression: record - **
  binary_expression: binary name=operator left right
  if_statement conditional_expression: if condition consequence alternative
  block: block **
  for_statement while_statement do_statement: loop **
  foreach_statement: loop =left right body
  switch_section catch_clause: maybe **
  method_declaration local_function_statement: function name=name +parameters/* body
  constructor_declaration: constructor +parameters/* body
  lambda_expression: function +parameters/*|parameters body
  class_declaration record_declaration: class name=name +:parameter_list/* +body/*
  parameter: default name >
  variable_declarator: bind name >
  property_declaration: bind name value
  declaration_expression: other =name
  assignment_expression: assign name=operator left right
  return_statement: return 0
  using_directive attribute_list: other
constants: {this: this, "true": true, "false": false, "null": null}
has_pointers: true
entry_functions: [Main]
declares: '\b(?:class|record) +{}\b'
fails: 'throw\b'
concurrent: 'Task\.(?:When(?:All|Any)|Wait(?:All|Any)|Run|Factory)\b|Parallel|new Thread\b|ThreadPool|ActionBlock|HostedService|WebApplication|WebHost|MassTransit|Hangfire|Quartz'
calls:
  env: Environment.GetEnvironmentVariable
  convert: int.Parse Convert.ToInt32
  same: .ToString .Trim .ConnectionString .ConnectionStringBuilder
  blank: string.IsNullOrEmpty string.IsNullOrWhiteSpace
  math: Math.Min Math.Max
  connection_string: .GetConnectionString
  setting: .GetValue
  pure: Console.WriteLine
  options: NpgsqlConnectionStringBuilder
  soon: .AddDbContext .AddDbContextPool .AddDbContextFactory .AddPooledDbContextFactory .AddSingleton
marks: 'UseNpgsql|new NpgsqlConnection\(|Npgsql(?:Slim)?DataSource(?:Builder|\.Create|\()'
pools:
  # Npgsql keeps one pool for each connection string, however often it is asked.
  - library: Npgsql
    calls: .UseNpgsql NpgsqlConnection .AddNpgsqlDataSource NpgsqlDataSource.Create NpgsqlDataSourceBuilder NpgsqlSlimDataSourceBuilder
    wraps: "0"
    shared: true
    url: 0.0 0
    size: .MaxPoolSize 0.MaxPoolSize
