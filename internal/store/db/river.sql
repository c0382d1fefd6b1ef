-- For sqlc alone: the columns of River's table that the reaper reads.
CREATE TABLE river_job (
    id           bigint PRIMARY KEY,
    state        text NOT NULL,
    attempted_at timestamptz
);
