# `Table`, in readers/clients/languages/table.py, explains each key.
grammar: go.language
operators: GO
syntax:
  identifier type_identifier package_identifier nil true false: name name=.
  int_literal float_literal: number name=.
  interpreted_string_literal raw_string_literal: string **
  interpreted_string_literal_content raw_string_literal_content escape_sequence: text name=.
  parenthesized_expression expression_statement literal_element pointer_type go_statement: same 0
  type_assertion_expression: same operand
  selector_expression qualified_type: member name=field|name operand|package
  index_expression: index operand index
  call_expression type_conversion_expression: call function|type *arguments/*|operand
  composite_literal: record type *body/*
  literal_value: record - **
  keyed_element: pair name=key value
  expression_list: list **
  binary_expression: binary name=operator left right
  unary_expression: unary name=operator operand
  if_statement: if condition consequence alternative initializer
  block: block *:statement_list/*
  for_statement: loop **
  range_clause: other =left/* right
  expression_case default_case type_case communication_case: maybe **
  function_declaration func_literal: function name=name +parameters/*/name body
  method_declaration: method name=name +parameters/*/name body +receiver/*/name receiver/0/type
  var_spec const_spec: bind +name value type
  short_var_declaration: bind left right
  assignment_statement: assign name=operator left right
  inc_statement dec_statement: assign name=^ 0 -
  return_statement: return 0
  import_spec: import name=path name
  type_declaration defer_statement: other
# A time is in nanoseconds.
constants: {"true": true, "false": false, nil: null, time.Millisecond: 1000000,
  time.Second: 1000000000, time.Minute: 60000000000, time.Hour: 3600000000000}
has_pointers: true
entry_functions: [main, init]
fails: 'return\b.*\b(?:\w*[eE]rr\w*|errors\.\w+\(.*|fmt\.Errorf\(.*)$|panic\(|os\.Exit\(|[\w.()]*\.(?:Fatal|Panic)'
concurrent: '\bgo (?:func\b|[\w.]+\()|\.Go\(|\.Submit\(|ListenAndServe|\.Serve\(|\.Run\(":'
calls:
  env: os.Getenv
  env_and_found: os.LookupEnv
  convert: strconv.Atoi strconv.ParseInt strconv.ParseUint
  same: int int32 int64 uint uint32 uint64 string time.Duration strconv.Itoa strings.TrimSpace
    github.com/jmoiron/sqlx.NewDb github.com/uptrace/bun.NewDB .DB .Unsafe .Debug .WithContext
  format: fmt.Sprintf
  math: min max
  first_set: cmp.Or
  options: github.com/jackc/pgx/pgxpool.ParseConfig gorm.io/driver/postgres.Open
    gorm.io/driver/postgres.New gorm.io/driver/mysql.Open gorm.io/driver/mysql.New
    gorm.io/driver/sqlite.Open github.com/glebarez/sqlite.Open
  cpus: runtime.NumCPU runtime.GOMAXPROCS
  pure: len fmt.Println fmt.Printf fmt.Errorf log.Printf log.Println log/slog.Info log/slog.Debug
    .Info .Infof .Debug .Debugf
  connect: github.com/jackc/pgx.Connect github.com/jackc/pgx.ConnectConfig
  look_up: .GetInt .GetInt32 .GetInt64 .GetUint .GetUint32 .GetString
  once: .Do sync.OnceValue sync.OnceValues sync.OnceFunc
marks: '(?:sqlx?|gorm|pgx|pgxpool|stdlib)\.(?:Must)?(?:Open|Connect|New)|\w "(?:database/sql|github.com/jackc/pgx)'
pools:
  - library: database/sql
    calls: database/sql.Open github.com/jmoiron/sqlx.Open github.com/jmoiron/sqlx.Connect
      github.com/jmoiron/sqlx.MustOpen github.com/jmoiron/sqlx.MustConnect github.com/XSAM/otelsql.Open
      github.com/jinzhu/gorm.Open github.com/uptrace/opentelemetry-go-extra/otelsql.Open
      github.com/signalfx/splunk-otel-go/instrumentation/database/sql/splunksql.Open
      go.elastic.co/apm/module/apmsql.Open
    driver: "0"
    url: "1"
    size: &size .SetMaxOpenConns
    max_lifetime: &lifetime .SetConnMaxLifetime*1e-6
  - library: database/sql
    calls: github.com/jmoiron/sqlx.ConnectContext
    driver: "1"
    url: "2"
    size: *size
    max_lifetime: *lifetime
  - library: database/sql
    calls: gorm.io/gorm.Open database/sql.OpenDB github.com/jackc/pgx/stdlib.OpenDB
    wraps: 0.0.Conn
    driver: "0"
    url: 0.0.DSN 0.0
    size: *size
    max_lifetime: *lifetime
  - library: pgx
    calls: github.com/jackc/pgx/pgxpool.New github.com/jackc/pgx/pgxpool.Connect
    url: "1"
  - library: pgx
    calls: github.com/jackc/pgx/pgxpool.NewWithConfig github.com/jackc/pgx/pgxpool.ConnectConfig
    url: "1.0"
    size: 1.MaxConns
    max_lifetime: 1.MaxConnLifetime*1e-6
