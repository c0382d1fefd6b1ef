-- +goose Up

-- The Arcade's access keys are credentials like any other. Only they may lack an
-- account, since the subject of another issuer can make one too.
ALTER TABLE credentials
    ALTER COLUMN user_id DROP NOT NULL,
    ADD COLUMN key_id  text UNIQUE, -- an access key's id in the Arcade's protocol
    ADD COLUMN actor   text, -- whom an access key stands for in that protocol
    ADD COLUMN made_by uuid REFERENCES credentials ON DELETE CASCADE, -- the API token that made it, if one did
    DROP CONSTRAINT credentials_kind_check,
    ADD CONSTRAINT credentials_kind_check CHECK (kind IN ('session', 'token', 'invitation', 'reset', 'access_key')),
    ADD CONSTRAINT credentials_holder_check CHECK (
        CASE WHEN kind = 'access_key' THEN key_id IS NOT NULL AND actor IS NOT NULL ELSE user_id IS NOT NULL END);
CREATE INDEX credentials_by_actor ON credentials (actor) WHERE actor IS NOT NULL;
CREATE INDEX credentials_by_maker ON credentials (made_by) WHERE made_by IS NOT NULL;

INSERT INTO credentials (hash, user_id, kind, name, scopes, created_at, expires_at, key_id, actor)
SELECT k.token_hash, u.id, 'access_key', k.name, k.scopes, k.created_at, k.expires_at, k.id, k.actor_id
FROM arcade_access_keys k LEFT JOIN users u ON u.id::text = k.actor_id
WHERE u.deleted_at IS NULL;

DROP TABLE arcade_access_keys;
