# JavaScript and TypeScript. `Table`, in readers/clients/languages/table.py, explains each key.
grammar: typescript.language_typescript
operators: JAVASCRIPT
syntax:
  identifier property_identifier shorthand_property_identifier this undefined null true false: name name=.
  shorthand_property_identifier_pattern import super: name name=.
  number: number name=.
  string template_string: string **
  string_fragment escape_sequence: text name=.
  parenthesized_expression await_expression non_null_expression as_expression else_clause: same 0
  satisfies_expression expression_statement template_substitution: same 0
  type_assertion: same -1
  member_expression: member name=property object
  subscript_expression: index object index
  call_expression new_expression: call function|constructor *arguments/*
  object object_pattern: record - **
  pair pair_pattern: pair name=key value
  spread_element rest_pattern: spread 0
  array array_pattern: list **
  binary_expression: binary name=operator left right
  unary_expression: unary name=operator argument
  if_statement ternary_expression: if condition consequence alternative
  statement_block: block **
  for_statement: loop initializer condition increment body
  for_in_statement: loop =left right body
  while_statement do_statement: loop **
  switch_case switch_default catch_clause: maybe **
  function_declaration method_definition: function name=name +parameters/* body
  function_expression arrow_function generator_function: function +parameters/*|parameter body
  class_declaration abstract_class_declaration class: class name=name +- +body/* :class_heritage *decorator
  required_parameter optional_parameter: default pattern value
  object_assignment_pattern assignment_pattern: default left right
  variable_declarator public_field_definition: bind name value
  assignment_expression augmented_assignment_expression: assign name=operator left right
  update_expression: assign name=operator argument -
  return_statement: return 0
  export_statement: export name=source value|declaration *:export_clause/* *decorator
  import_statement: import name=source|0/source *:import_clause/* *:import_require_clause/0
  named_imports: record - **
  import_specifier export_specifier: pair name=name alias|name
  namespace_import: spread 0
  type_annotation interface_declaration type_alias_declaration jsx_element: other
constants: {this: this, "true": true, "false": false, "null": null, undefined: null, process.env: env,
  Bun.env: env, import.meta.env: env, Infinity: .inf}
hoisted: variable_declaration
fails: 'throw\b|process\.exit\('
concurrent: 'Promise\.(?:all|any|race|map)|\.(?:map|forEach|on)\(\s*async\b|[cC]oncurren|p-(?:limit|map|queue)|\.listen\(|new Worker\b|setInterval'
calls:
  require: require import
  convert: Number parseFloat Number.parseFloat
  leading: parseInt Number.parseInt
  same: String Object.freeze Object.seal structuredClone Promise.resolve .toString .trim .initialize
    @mikro-orm/core.defineConfig @mikro-orm/postgresql.defineConfig @mikro-orm/mysql.defineConfig
  format: util.format
  math: Math.min Math.max Math.floor Math.ceil Math.round Math.trunc
  cpus: os.cpus os.availableParallelism
  pure: >-
    console.log console.error console.info console.warn console.debug JSON.stringify Object.keys
    isNaN Number.isNaN Number.isFinite Number.isInteger Boolean .info .debug .warn .error
  connect: pg.Client mysql2.createConnection mysql2/promise.createConnection pg-boss worker_threads.Worker throng
  setting: config.get
  look_up: .get .getOrThrow
  soon: .then .finally .listen Promise .useFactory .dataSourceFactory
  result: "@nestjs/typeorm.TypeOrmModule.forRootAsync @nestjs/sequelize.SequelizeModule.forRootAsync
    @mikro-orm/nestjs.MikroOrmModule.forRootAsync"
marks: >-
  Pool\(|[kK]nex["')]*\(|Sequelize\(|DataSource\(|(?:Orm|ize)Module\.forRoot|Prisma(?:Client|Pg)\(|MikroORM\.init|drizzle\(|createConnection\(|["'](?:pg|pg-\w+|postgres|mysql2?)["'/]
pools:
  - library: node-postgres
    calls: pg.Pool pg.native.Pool pg-pool pg-promise()
    url: 0.connectionString 0
    options: "0"
    size: 0.max 0.poolSize
    live: options
    acquire_timeout: 0.connectionTimeoutMillis
    waits_for_ever: true
    max_lifetime: 0.maxLifetimeSeconds*1000
  - library: node-postgres
    calls: drizzle-orm/node-postgres.drizzle
    wraps: 0 0.client
    url: 0.connection.connectionString 0.connection 0
    options: 0.connection
    size: 0.connection.max
    live: options
    acquire_timeout: 0.connection.connectionTimeoutMillis
    waits_for_ever: true
  - library: postgres.js
    calls: postgres
    url: "0"
    options: 1 0
    size: 1.max 0.max
    max_lifetime: 1.max_lifetime*1000 0.max_lifetime*1000
    unprepared: 1.prepare 0.prepare
  - library: postgres.js
    calls: drizzle-orm/postgres-js.drizzle
    wraps: 0 0.client
    url: 0.connection.url 0.connection 0
    options: 0.connection
    size: 0.connection.max
    unprepared: 0.connection.prepare
  - library: mysql2
    calls: mysql2.createPool mysql2/promise.createPool mysql.createPool
    engine: mysql
    url: 0.uri 0
    options: "0"
    size: 0.connectionLimit
    live: config
  - library: mysql2
    calls: drizzle-orm/mysql2.drizzle
    engine: mysql
    wraps: 0 0.client
    url: 0.connection.uri 0.connection 0
    options: 0.connection
    size: 0.connection.connectionLimit
  - library: Knex
    calls: knex knex.knex
    driver: 0.client
    url: 0.connection.connectionString 0.connection 0
    options: 0.connection
    size: 0.pool.max
    live: pool
    acquire_timeout: 0.pool.acquireTimeoutMillis 0.acquireConnectionTimeout
  - library: Sequelize
    calls: sequelize sequelize.Sequelize sequelize-typescript.Sequelize @nestjs/sequelize.SequelizeModule.forRoot @nestjs/sequelize.SequelizeModule.forRootAsync
    driver: -1.dialect
    url: -1.uri 0
    options: "-1"
    size: -1.pool.max
    acquire_timeout: -1.pool.acquire
    more: -1.replication
  - library: TypeORM
    calls: typeorm.DataSource typeorm.createConnection @nestjs/typeorm.TypeOrmModule.forRoot @nestjs/typeorm.TypeOrmModule.forRootAsync
    wraps: 0.dataSourceFactory
    driver: 0.type
    url: 0.url
    options: "0"
    size: 0.extra.max 0.extra.connectionLimit 0.poolSize
    live: options
    acquire_timeout: 0.extra.connectionTimeoutMillis 0.connectTimeoutMS
    more: 0.replication
  - library: MikroORM
    calls: >-
      @mikro-orm/core.MikroORM.init @mikro-orm/postgresql.MikroORM.init @mikro-orm/mysql.MikroORM.init
      @mikro-orm/mariadb.MikroORM.init @mikro-orm/nestjs.MikroOrmModule.forRoot
      @mikro-orm/nestjs.MikroOrmModule.forRootAsync
    url: 0.clientUrl
    options: "0"
    size: 0.pool.max
    more: 0.replicas
    loads_settings: true
  - library: Prisma
    calls: "@prisma/adapter-pg.PrismaPg"
    wraps: "0"
    url: 0.connectionString 0
    options: "0"
    size: 0.max
    acquire_timeout: 0.connectionTimeoutMillis
    waits_for_ever: true
  - library: Prisma
    calls: .PrismaClient
    wraps: 0.adapter
    url: 0.datasourceUrl 0.datasources.db.url
