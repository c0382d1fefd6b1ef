version: "2"
sql:
  - engine: postgresql
    schema: ../../../internal/store/migrations
    queries: queries.sql
    gen:
      go:
        package: db
        out: .
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        emit_empty_slices: true
        omit_unused_structs: true
        omit_sqlc_version: true
        query_parameter_limit: 2
        initialisms: [id, ms, url]
        overrides:
          - { db_type: uuid, go_type: github.com/google/uuid.UUID }
          - { db_type: uuid, nullable: true, go_type: { import: github.com/google/uuid, type: UUID, pointer: true } }
          - { db_type: timestamptz, go_type: time.Time }
          - { db_type: timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
          - { db_type: pg_catalog.int4, go_type: int }
          - { db_type: pg_catalog.int4, nullable: true, go_type: { type: int, pointer: true } }
