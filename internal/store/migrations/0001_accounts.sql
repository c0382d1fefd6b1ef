-- +goose Up

-- Whoever can own an entry: a person, a team or a baseline. A row is never
-- deleted, because matches name it; deleting an account blanks it.
CREATE TABLE users (
    id            uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    handle        text NOT NULL,
    role          text NOT NULL DEFAULT 'competitor' CHECK (role IN ('competitor', 'admin', 'team', 'baseline')),
    display_name  text NOT NULL DEFAULT '',
    password_hash text NOT NULL DEFAULT '', -- argon2id, as a PHC string; empty for none
    invited_to    uuid, -- the season whose list made it; that season's admins manage such a team
    created_at    timestamptz NOT NULL DEFAULT now(),
    suspended_at  timestamptz,
    deleted_at    timestamptz
);
CREATE UNIQUE INDEX users_handle ON users (lower(handle));
CREATE INDEX users_season_teams ON users (invited_to, lower(display_name)) WHERE role = 'team';

CREATE TABLE team_members (
    team_id   uuid NOT NULL REFERENCES users,
    user_id   uuid NOT NULL REFERENCES users,
    joined_at timestamptz, -- null while only invited
    PRIMARY KEY (team_id, user_id)
);
CREATE INDEX team_members_by_user ON team_members (user_id);

-- An account at GitHub or at an OpenID Connect issuer.
CREATE TABLE identities (
    issuer   text NOT NULL,
    subject  text NOT NULL,
    provider text NOT NULL, -- its name in the server's settings
    user_id  uuid NOT NULL REFERENCES users,
    PRIMARY KEY (issuer, subject)
);
CREATE INDEX identities_by_user ON identities (user_id);

-- Every way to sign in that an account has: 'password', and its providers.
CREATE VIEW sign_in_methods AS
SELECT id AS user_id, 'password'::text AS provider FROM users WHERE password_hash <> ''
UNION
SELECT user_id, provider FROM identities;

-- Sessions, API tokens and one-time links, by the SHA-256 of their secret.
CREATE TABLE credentials (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    hash         bytea NOT NULL UNIQUE,
    user_id      uuid NOT NULL REFERENCES users,
    kind         text NOT NULL CHECK (kind IN ('session', 'token', 'invitation', 'reset')),
    name         text NOT NULL DEFAULT '', -- a token's name, or a session's user agent
    scopes       text[] NOT NULL DEFAULT '{}',
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    last_used_at timestamptz,
    expires_at   timestamptz NOT NULL
);
CREATE INDEX credentials_by_user ON credentials (user_id, kind);
CREATE INDEX credentials_by_expiry ON credentials (expires_at);

-- Counts that all servers must share, such as guesses at one password.
CREATE UNLOGGED TABLE attempts (
    key       text PRIMARY KEY,
    count     integer NOT NULL,
    resets_at timestamptz NOT NULL
);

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
