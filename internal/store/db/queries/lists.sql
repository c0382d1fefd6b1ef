-- "existing" is an account with the handle that a waiting row asked for. One that
-- itself waits on a season's list is not offered, since that season's admins hold its link.
-- name: ClassList :many
SELECT u.id, u.handle, u.display_name, p.name, p.listed_handle, p.login_hash, p.participant_id, p.close_at, own.joined,
       (u.deleted_at IS NOT NULL)::boolean AS deleted,
       coalesce(team.handle, '')::text AS team, coalesce(team.display_name, '')::text AS team_name,
       coalesce((SELECT e.handle FROM users e
                 WHERE NOT own.joined AND lower(e.handle) = lower(p.listed_handle) AND e.id <> u.id
                   AND e.role IN ('competitor', 'admin') AND e.deleted_at IS NULL
                   AND (e.invited_to IS NULL OR EXISTS (SELECT FROM sign_in_methods m WHERE m.user_id = e.id))
                   AND NOT EXISTS (SELECT FROM participants o WHERE o.season_id = p.season_id AND o.user_id = e.id
                                   AND o.listed_handle || o.participant_id <> '')), '')::text AS existing
FROM participants p
JOIN users u ON u.id = p.user_id
CROSS JOIN LATERAL (SELECT (u.password_hash <> '' OR EXISTS (SELECT FROM identities i WHERE i.user_id = u.id))::boolean AS joined) own
-- The inner LIMIT has each team found by its key, even before a new list is in the planner's statistics.
LEFT JOIN LATERAL (SELECT t.handle, t.display_name FROM team_members m
                   CROSS JOIN LATERAL (SELECT handle, display_name, invited_to FROM users WHERE id = m.team_id LIMIT 1) t
                   WHERE m.user_id = u.id AND t.invited_to = p.season_id LIMIT 1) team ON true
WHERE p.season_id = $1 AND u.role <> 'team' ORDER BY lower(u.handle);

-- name: Listing :one
SELECT name, listed_handle, login_hash, participant_id FROM participants WHERE season_id = $1 AND user_id = $2;

-- An empty value leaves the old one. The account follows the list's name if the
-- list made it, until its holder chooses another.
-- name: SetListing :exec
WITH renamed AS (
    UPDATE users u SET display_name = @name::text FROM participants p
    WHERE u.id = @user_id AND p.user_id = u.id AND p.season_id = @season_id
      AND u.invited_to = p.season_id AND u.display_name = p.name AND @name::text <> '' AND u.deleted_at IS NULL)
INSERT INTO participants AS p (season_id, user_id, name, participant_id, listed_handle, login_hash)
VALUES (@season_id, @user_id, @name::text, @participant_id, @listed_handle, @login_hash)
ON CONFLICT (season_id, user_id) DO UPDATE
SET name = coalesce(nullif(excluded.name, ''), p.name),
    participant_id = coalesce(nullif(excluded.participant_id, ''), p.participant_id),
    listed_handle = coalesce(nullif(excluded.listed_handle, ''), p.listed_handle),
    login_hash = coalesce(nullif(excluded.login_hash, ''), p.login_hash);

-- What stands between a season's admin and an account. It is "elsewhere" if those
-- seasons did not make it, or if it has anything that they do not hold.
-- name: Stakes :many
SELECT u.id, EXISTS (SELECT FROM sign_in_methods m WHERE m.user_id = u.id) AS joined,
       (u.invited_to IS NOT NULL AND u.suspended_at IS NULL)::boolean AS replaceable,
       (u.role <> 'competitor' OR EXISTS (SELECT FROM season_admins a WHERE a.user_id = u.id))::boolean AS powerful,
       (u.invited_to IS NULL OR u.invited_to <> ALL (@seasons::uuid[])
        OR EXISTS (SELECT FROM participants p WHERE p.user_id = u.id AND p.season_id <> ALL (@seasons::uuid[]))
        OR EXISTS (SELECT FROM versions v WHERE v.season_id <> ALL (@seasons::uuid[]) AND v.owner_id = ANY (
               ARRAY(SELECT m.team_id FROM team_members m WHERE m.user_id = u.id) || u.id))
        OR EXISTS (SELECT FROM team_members m JOIN team_members mate ON mate.team_id = m.team_id
                   WHERE m.user_id = u.id AND m.joined_at IS NOT NULL AND mate.joined_at IS NOT NULL AND mate.user_id <> u.id
                     AND NOT EXISTS (SELECT FROM participants p WHERE p.user_id = mate.user_id AND p.season_id = ANY (@seasons::uuid[])))
        OR EXISTS (SELECT FROM arcade_projects a WHERE a.owner_id = u.id::text))::boolean AS elsewhere
FROM users u WHERE u.id = ANY (@users::uuid[]);

-- name: Unlisted :many
SELECT * FROM users u
WHERE u.invited_to = @season_id::uuid AND u.role = 'competitor' AND u.deleted_at IS NULL AND lower(u.handle) = ANY (@handles::text[])
  AND NOT EXISTS (SELECT FROM participants p WHERE p.user_id = u.id);

-- The accounts and teams that a season's list made, but for those with a version in any season.
-- name: MadeByList :many
SELECT * FROM users u
WHERE u.invited_to = @season_id::uuid AND u.deleted_at IS NULL AND NOT EXISTS (SELECT FROM versions v WHERE v.owner_id = u.id);

-- A deleted account's row gives way to a new row with its id, unless an entry or a disqualification is still to be marked.
-- name: DropReplacedRows :exec
DELETE FROM participants p USING users u
WHERE p.season_id = @season_id AND u.id = p.user_id AND u.deleted_at IS NOT NULL AND p.participant_id <> ''
  AND EXISTS (SELECT FROM participants n JOIN users person ON person.id = n.user_id
              WHERE n.season_id = p.season_id AND lower(n.participant_id) = lower(p.participant_id) AND person.deleted_at IS NULL)
  AND NOT EXISTS (SELECT FROM stakes k WHERE k.season_id = p.season_id AND k.owner_id = u.id)
  AND NOT EXISTS (SELECT FROM disqualifications d WHERE d.season_id = p.season_id AND d.owner_id = u.id);

-- name: IsUnused :one
SELECT EXISTS (
    SELECT FROM users u
    WHERE u.id = $1 AND u.invited_to IS NOT NULL AND u.role = 'competitor' AND u.suspended_at IS NULL
      AND NOT EXISTS (SELECT FROM sign_in_methods m WHERE m.user_id = u.id)
      AND NOT EXISTS (SELECT FROM season_admins a WHERE a.user_id = u.id)
      AND NOT EXISTS (SELECT FROM participants p WHERE p.user_id = u.id)
      AND NOT EXISTS (SELECT FROM models m WHERE m.owner_id = u.id));

-- Gives one account's place in a season to another: its row, team, marks and
-- disqualification. One that has a row already keeps that, with the later of the two deadlines.
-- name: MoveRow :exec
WITH kept AS (
    UPDATE participants p SET close_at = greatest(p.close_at, old.close_at) FROM participants old
    WHERE p.season_id = @season_id AND p.user_id = @to_id AND old.season_id = p.season_id AND old.user_id = @from_id
    RETURNING p.user_id),
dropped AS (
    DELETE FROM participants p WHERE p.season_id = @season_id AND p.user_id = @from_id AND EXISTS (SELECT FROM kept)),
moved AS (
    UPDATE participants p SET user_id = @to_id
    WHERE p.season_id = @season_id AND p.user_id = @from_id AND NOT EXISTS (SELECT FROM kept)),
marks AS (
    UPDATE gauntlet_results r SET user_id = @to_id, owner_id = CASE WHEN r.owner_id = @from_id THEN @to_id ELSE r.owner_id END
    FROM gauntlets g
    WHERE g.id = r.gauntlet_id AND g.season_id = @season_id AND r.user_id = @from_id
      AND NOT EXISTS (SELECT FROM gauntlet_results o WHERE o.gauntlet_id = g.id AND o.user_id = @to_id)),
rulings AS (
    UPDATE disqualifications d SET owner_id = @to_id WHERE d.season_id = @season_id AND d.owner_id = @from_id),
links AS (
    DELETE FROM credentials c WHERE c.user_id = @from_id AND c.season_id = @season_id)
INSERT INTO team_members (team_id, user_id, joined_at)
SELECT m.team_id, @to_id, m.joined_at FROM team_members m JOIN users t ON t.id = m.team_id
WHERE m.user_id = @from_id AND t.invited_to = @season_id
ON CONFLICT DO NOTHING;

-- A row's history follows it, so that it still has a name, and loses that with the right account.
-- name: MoveHistory :exec
UPDATE audit_log l SET detail = jsonb_set(l.detail, '{changes}', (
    SELECT jsonb_agg(jsonb_set(c.change, '{of}', coalesce(@moves::jsonb -> (c.change ->> 'of'), c.change -> 'of')) ORDER BY c.place)
    FROM jsonb_array_elements(l.detail -> 'changes') WITH ORDINALITY AS c (change, place)))
WHERE l.season_id = @season_id::uuid AND l.action = 'participants.invite' AND l.detail -> 'changes' <> '[]';

-- name: ForgetListedNames :exec
UPDATE audit_log l SET detail = jsonb_set(l.detail, '{changes}', (
    SELECT coalesce(jsonb_agg(c.change ORDER BY c.place), '[]')
    FROM jsonb_array_elements(l.detail -> 'changes') WITH ORDINALITY AS c (change, place)
    WHERE NOT c.change @> jsonb_build_object('of', @user_id::text, 'field', 'name')))
WHERE l.action = 'participants.invite'
  AND l.detail -> 'changes' @> jsonb_build_array(jsonb_build_object('of', @user_id::text, 'field', 'name'));

-- name: ListedTeams :many
SELECT * FROM users WHERE invited_to = @season_id::uuid AND role = 'team' ORDER BY created_at, handle;
