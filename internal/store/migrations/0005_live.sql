-- +goose Up

-- A process that runs live tables. Its row is deleted once it stops beating.
CREATE TABLE live_nodes (
    id      text PRIMARY KEY,
    url     text NOT NULL, -- where other nodes reach it
    beat_at timestamptz NOT NULL DEFAULT now()
);

-- A live match. Only the node named here may write it, and only under this epoch.
CREATE TABLE live_matches (
    id         text PRIMARY KEY,
    release_id text NOT NULL,
    owner_id   text NOT NULL,
    node_id    text REFERENCES live_nodes ON DELETE SET NULL,
    epoch      integer NOT NULL,
    over       boolean NOT NULL DEFAULT false,
    public     boolean NOT NULL,
    actors     text[] NOT NULL DEFAULT '{}', -- who holds a seat
    pools      text[] NOT NULL DEFAULT '{}', -- the matchmaking requests that it can take now
    listing    bytea NOT NULL, -- JSON: an arcade.ListedMatch
    record     bytea NOT NULL, -- JSON: all that a node needs to go on, secrets included
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);
CREATE INDEX live_matches_unfinished ON live_matches (owner_id) WHERE NOT over;
CREATE INDEX live_matches_by_node ON live_matches (node_id) WHERE node_id IS NOT NULL;

-- What happened between two saves. A round's pages in order are its replay.
CREATE TABLE live_journal (
    match_id text NOT NULL REFERENCES live_matches ON DELETE CASCADE,
    round    integer NOT NULL,
    number   integer NOT NULL,
    page     bytea NOT NULL, -- JSON
    PRIMARY KEY (match_id, round, number)
);

-- The match that each Idempotency-Key led to.
CREATE TABLE live_requests (
    actor_id text NOT NULL,
    key      text NOT NULL,
    match_id text NOT NULL REFERENCES live_matches ON DELETE CASCADE,
    PRIMARY KEY (actor_id, key)
);

-- Actors are named by text: an account's id, or a subject of another issuer.
CREATE TABLE arcade_projects (
    id            text PRIMARY KEY,
    owner_id      text NOT NULL,
    revision      integer NOT NULL DEFAULT 1,
    published     boolean NOT NULL DEFAULT false,
    annotations   json NOT NULL DEFAULT '[]',
    collaborators jsonb NOT NULL DEFAULT '[]',
    forked_from   json,
    created_at    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX arcade_projects_by_owner ON arcade_projects (owner_id);
CREATE INDEX arcade_projects_by_collaborator ON arcade_projects USING gin (collaborators jsonb_path_ops);

CREATE TABLE arcade_revisions (
    project_id text NOT NULL REFERENCES arcade_projects,
    revision   integer NOT NULL,
    document   bytea NOT NULL, -- JSON
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, revision)
);

-- A release never changes. It is of a project's revision, or of a cartridge.
CREATE TABLE arcade_releases (
    id            text PRIMARY KEY,
    game_id       text NOT NULL,
    project_id    text,
    revision      integer,
    engine_digest text NOT NULL DEFAULT '', -- a cartridge's
    bundle_digest text REFERENCES artifacts, -- a project's rules as a cartridge, once they are built
    manifest      bytea NOT NULL, -- JSON
    signature     json NOT NULL, -- an arcade.Signature
    published_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (project_id, revision) REFERENCES arcade_revisions,
    UNIQUE (project_id, revision)
);
CREATE INDEX arcade_releases_by_game ON arcade_releases (game_id, published_at DESC);

-- The one key with which this host signs its releases.
CREATE TABLE arcade_host_key (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    seed     bytea NOT NULL
);

CREATE TABLE arcade_access_keys (
    id         text PRIMARY KEY,
    actor_id   text NOT NULL,
    token_hash bytea NOT NULL UNIQUE,
    name       text NOT NULL,
    scopes     text[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX arcade_access_keys_by_actor ON arcade_access_keys (actor_id);

-- Test runs and browser playtests. A test run is played again from its seed whenever it is read.
CREATE TABLE arcade_runs (
    id         text PRIMARY KEY,
    owner_id   text NOT NULL,
    project_id text NOT NULL DEFAULT '',
    run        bytea NOT NULL, -- JSON
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX arcade_runs_by_owner ON arcade_runs (owner_id, created_at DESC);
CREATE INDEX arcade_runs_by_project ON arcade_runs (project_id, created_at DESC);
