-- +goose Up

-- Whoever can own an entry. A row is never deleted, because matches name it.
CREATE TABLE users (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    handle     text NOT NULL,
    role       text NOT NULL DEFAULT 'competitor',
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX users_handle ON users (lower(handle));

-- One line for each administrative write, in the write's own transaction.
CREATE TABLE audit_log (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at        timestamptz NOT NULL DEFAULT now(),
    actor_id  uuid REFERENCES users, -- null: the server itself
    action    text NOT NULL,
    season_id uuid,
    target    text NOT NULL DEFAULT '',
    detail    jsonb NOT NULL DEFAULT '{}'
);
CREATE INDEX audit_log_by_season ON audit_log (season_id, id DESC);
