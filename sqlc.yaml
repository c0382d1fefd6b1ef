# `make generate` turns each folder of queries into the package db beside it.
version: "2"
overrides:
  go:
    overrides:
      # It is null only for an access key without an account, which no query reads it of.
      - { column: credentials.user_id, go_type: github.com/google/uuid.UUID }
      - { db_type: uuid, go_type: github.com/google/uuid.UUID }
      - { db_type: uuid, nullable: true, go_type: { import: github.com/google/uuid, type: UUID, pointer: true } }
      - { db_type: timestamptz, go_type: time.Time }
      - { db_type: timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
sql:
  - engine: postgresql
    schema: internal/store/migrations
    queries: soma/web/sql
    gen:
      go: &go
        package: db
        out: soma/web/db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        emit_empty_slices: true
        omit_unused_structs: true
        omit_sqlc_version: true
  - engine: postgresql
    schema: internal/store/migrations
    queries: soma/account/sql
    gen:
      go: { <<: *go, out: soma/account/db, query_parameter_limit: 4 }
  - engine: postgresql
    schema: arcade/pay/records/migrations
    queries: arcade/pay/records/queries.sql
    gen:
      go: { <<: *go, package: records, out: arcade/pay/records, query_parameter_limit: 6 }
