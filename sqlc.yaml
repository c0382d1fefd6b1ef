# `make generate` turns the queries of each schema into a Go package.
version: "2"
overrides:
  go:
    overrides:
      - { db_type: uuid, go_type: github.com/google/uuid.UUID }
      - { db_type: uuid, nullable: true, go_type: { import: github.com/google/uuid, type: UUID, pointer: true } }
      - { db_type: timestamptz, go_type: time.Time }
      - { db_type: timestamptz, nullable: true, go_type: { import: time, type: Time, pointer: true } }
sql:
  - engine: postgresql
    schema: [internal/store/migrations, internal/store/db/river.sql]
    queries: internal/store/db/queries
    gen:
      go:
        <<: &go
          sql_package: pgx/v5
          emit_pointers_for_null_types: true
          emit_empty_slices: true
          omit_unused_structs: true
          omit_sqlc_version: true
        package: db
        out: internal/store/db
        query_parameter_limit: 4
        initialisms: [id, ms, url]
        # A season's settings are a type of ladder, which stands above this package. soma decodes them.
        rename: { spec: SpecJSON }
        overrides:
          - { db_type: pg_catalog.int4, go_type: int }
          - { db_type: pg_catalog.int4, nullable: true, go_type: { type: int, pointer: true } }
          # It is null only for an access key without an account, which no query reads it of.
          - { column: credentials.user_id, go_type: github.com/google/uuid.UUID }
          - { column: versions.status, go_type: github.com/rung-ladder/rung/internal/lifecycle.VersionStatus }
          - { column: versions.formerly, go_type: { import: github.com/rung-ladder/rung/internal/lifecycle, type: Former, slice: true } }
          - { column: versions.digests, go_type: github.com/rung-ladder/rung/internal/entry.Digests }
          - { column: matches.status, go_type: github.com/rung-ladder/rung/internal/lifecycle.MatchStatus }
          - { column: matches.kind, go_type: github.com/rung-ladder/rung/internal/lifecycle.MatchKind }
          - { column: checks.status, go_type: github.com/rung-ladder/rung/internal/lifecycle.CheckStatus }
          - { column: checks.kind, go_type: github.com/rung-ladder/rung/internal/lifecycle.CheckKind }
          - { column: boards.status, go_type: github.com/rung-ladder/rung/internal/lifecycle.UploadStatus }
          - { column: cartridges.status, go_type: github.com/rung-ladder/rung/internal/lifecycle.UploadStatus }
          - { column: runtimes.status, go_type: github.com/rung-ladder/rung/internal/lifecycle.UploadStatus }
          - { column: runtime_states.state, go_type: github.com/rung-ladder/rung/internal/lifecycle.RuntimeState }
          - { column: rounds.kind, go_type: github.com/rung-ladder/rung/internal/lifecycle.RoundKind }
          - { column: rounds.outcome, go_type: github.com/rung-ladder/rung/internal/lifecycle.Outcome }
          - { column: season_log.kind, go_type: github.com/rung-ladder/rung/internal/seasonlog.Kind }
          - { column: seasons.totals, go_type: { type: "map[string]int64" } }
          - { column: cartridges.terms, go_type: github.com/rung-ladder/rung/internal/terms.Terms }
          - { column: matches.terms, go_type: github.com/rung-ladder/rung/internal/terms.Terms }
  - engine: postgresql
    schema: arcade/pay/internal/records/migrations
    queries: arcade/pay/internal/records/queries.sql
    gen:
      go: { <<: *go, package: records, out: arcade/pay/internal/records, query_parameter_limit: 6 }
