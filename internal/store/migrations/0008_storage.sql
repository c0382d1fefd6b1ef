-- +goose Up

-- Whoever stores a file, or means to name a stored one, sets this first. The
-- collector leaves a file alone for an hour after it.
ALTER TABLE artifacts ADD stored_at timestamptz NOT NULL DEFAULT now();

-- A rejected version keeps its row and its digests after its files have gone.
-- Every other version holds its files by a foreign key.
ALTER TABLE versions
    ADD files_dropped boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT versions_weights_hash_fkey,
    DROP CONSTRAINT versions_manifest_hash_fkey;
ALTER TABLE versions
    ADD kept_weights text GENERATED ALWAYS AS (CASE WHEN NOT files_dropped THEN weights_hash END) STORED REFERENCES artifacts,
    ADD kept_manifest text GENERATED ALWAYS AS (CASE WHEN NOT files_dropped THEN manifest_hash END) STORED REFERENCES artifacts;
CREATE INDEX versions_by_kept_weights ON versions (kept_weights);
CREATE INDEX versions_by_kept_manifest ON versions (kept_manifest);
CREATE INDEX arcade_releases_by_bundle ON arcade_releases (bundle_digest);

-- The files that count toward an account's quota: those that it sent, for itself
-- or for a team. An account is named as in the arcade, by its id as text. A row
-- is written before its file, so that parallel uploads cannot pass the quota.
CREATE TABLE holdings (
    account    text NOT NULL,
    digest     text NOT NULL,
    bytes      bigint NOT NULL,
    claimed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (account, digest)
);

-- Who sent a team's earlier entries is not known, so its first member holds them.
INSERT INTO holdings (account, digest, bytes)
SELECT DISTINCT coalesce(
           (SELECT m.user_id FROM team_members m WHERE m.team_id = v.owner_id AND m.joined_at IS NOT NULL ORDER BY m.joined_at, m.user_id LIMIT 1),
           v.owner_id)::text,
       a.digest, octet_length(a.body)
FROM versions v JOIN artifacts a ON a.digest IN (v.weights_hash, v.manifest_hash)
WHERE NOT v.baseline;

-- The quotas that an admin has set. That of the account '' is for all who have none.
CREATE TABLE storage_quotas (
    account text PRIMARY KEY,
    bytes   bigint NOT NULL CHECK (bytes >= 0)
);

-- What each live match takes, as the collector last measured it.
CREATE TABLE live_sizes (
    match_id    text PRIMARY KEY REFERENCES live_matches ON DELETE CASCADE,
    account     text NOT NULL,
    bytes       bigint NOT NULL,
    measured_at timestamptz NOT NULL
);
CREATE INDEX live_sizes_by_account ON live_sizes (account);

-- The uploads that some server is receiving or storing. A season's window is not
-- over while one that began before its deadline is under way.
CREATE UNLOGGED TABLE uploads (
    id         uuid PRIMARY KEY,
    started_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);

-- Servers try a write here and roll it back, to learn whether the database has room.
CREATE UNLOGGED TABLE disk_probe (filler text NOT NULL);
ALTER TABLE disk_probe ALTER filler SET STORAGE EXTERNAL;
