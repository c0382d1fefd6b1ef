-- A private season "course" with a teacher and a student, two other seasons, and credentials whose secrets say what they are.
INSERT INTO users (handle, role, suspended_at)
VALUES ('student', 'competitor', NULL), ('teacher', 'competitor', NULL), ('admin', 'admin', NULL), ('suspended', 'competitor', now());

INSERT INTO games (slug, name, active_engine_digest) VALUES ('go', 'Go', '');
INSERT INTO seasons (id, game, slug, name, engine_digest, spec, visibility, entry, submissions_open_at, submissions_close_at, retention_days, secret)
SELECT gen_random_uuid(), 'go', slug, slug, '', '{}', visibility, 'restricted', now(), now() + interval '1 day', 1, ''
FROM (VALUES ('open', 'public'), ('course', 'private'), ('secret', 'private')) AS s (slug, visibility);
INSERT INTO season_admins (season_id, user_id) SELECT s.id, u.id FROM seasons s, users u WHERE s.slug = 'course' AND u.handle = 'teacher';
INSERT INTO participants (season_id, user_id) SELECT s.id, u.id FROM seasons s, users u WHERE s.slug = 'course' AND u.handle = 'student';

INSERT INTO credentials (hash, user_id, kind, scopes, key_id, actor, expires_at)
SELECT sha256(secret::bytea), u.id, kind, scopes::text[], actor, actor, now() + interval '1 day' * CASE secret WHEN 'expired' THEN -1 ELSE 1 END
FROM (VALUES
    ('student', 'student', 'session', '{}', NULL),
    ('teacher', 'teacher', 'session', '{}', NULL),
    ('admin', 'admin', 'session', '{}', NULL),
    ('suspended', 'suspended', 'session', '{}', NULL),
    ('expired', 'student', 'session', '{}', NULL),
    ('reset link', 'student', 'reset', '{}', NULL),
    ('read token', 'student', 'token', '{read}', NULL),
    ('admin''s submit token', 'admin', 'token', '{submit}', NULL),
    ('admin token', 'admin', 'token', '{admin}', NULL),
    ('access key', 'admin', 'access_key', '{matches:play}', 'hers'),
    ('outsider''s key', NULL, 'access_key', '{matches:play}', 'jwt:someone'),
    ('suspended key', 'suspended', 'access_key', '{matches:play}', 'his')
) AS c (secret, handle, kind, scopes, actor) LEFT JOIN users u USING (handle);
