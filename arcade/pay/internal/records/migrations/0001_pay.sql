-- +goose Up

-- A game as it was first fetched, and the bundle that plays it.
CREATE TABLE releases (
    id      text PRIMARY KEY,
    release json NOT NULL,
    bundle  bytea NOT NULL
);

CREATE TABLE tables (
    id     text PRIMARY KEY,
    stage  text NOT NULL,
    record json NOT NULL,
    replay bytea -- the bytes whose hash goes on chain
);
CREATE INDEX tables_unsettled ON tables (id) WHERE stage <> 'settled';

-- Every accepted action, from which a game is played again after a restart.
CREATE TABLE moves (
    table_id text NOT NULL REFERENCES tables,
    number   bigint NOT NULL,
    ticks    bigint NOT NULL, -- how many had passed before it
    action   json NOT NULL,
    PRIMARY KEY (table_id, number)
);

-- Transfers that have bought an analysis.
CREATE TABLE purchases (
    payment text PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE wallets (
    agent_id   text PRIMARY KEY,
    owner      text NOT NULL,
    owner_hash bytea NOT NULL, -- of the owner's token
    address    text NOT NULL,
    sealed_key bytea NOT NULL -- AES-256-GCM under the service's wallet key
);

CREATE TABLE grants (
    id         text PRIMARY KEY,
    agent_id   text NOT NULL REFERENCES wallets,
    token_hash bytea NOT NULL UNIQUE,
    terms      json NOT NULL,
    budget     bigint NOT NULL,
    reserved   bigint NOT NULL DEFAULT 0 CHECK (reserved <= budget),
    expires_at timestamptz NOT NULL,
    revoked    boolean NOT NULL DEFAULT false
);
CREATE INDEX grants_by_agent ON grants (agent_id, expires_at);

-- One signature, kept with its reservation before anyone sees it.
CREATE TABLE attempts (
    grant_id text NOT NULL REFERENCES grants,
    key      text NOT NULL,
    request  bytea NOT NULL, -- a hash of what it pays for
    amount   bigint NOT NULL,
    payment  text NOT NULL,
    status   text NOT NULL DEFAULT 'uncertain' CHECK (status IN ('uncertain', 'confirmed')),
    at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (grant_id, key)
);
