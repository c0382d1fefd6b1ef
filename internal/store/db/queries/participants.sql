-- name: ParticipantsAmong :many
SELECT * FROM participants WHERE season_id = @season_id AND user_id = ANY (@users::uuid[]);

-- name: ExtendFor :exec
INSERT INTO participants (season_id, user_id, close_at) VALUES ($1, $2, $3)
ON CONFLICT (season_id, user_id) DO UPDATE SET close_at = excluded.close_at;

-- name: ExtendedTo :many
SELECT u.handle FROM participants p JOIN users u ON u.id = p.user_id
WHERE p.season_id = @season_id AND p.close_at = @deadline::timestamptz ORDER BY u.handle;

-- name: AddParticipant :exec
INSERT INTO participants AS p (season_id, user_id, participant_id) VALUES ($1, $2, $3)
ON CONFLICT (season_id, user_id) DO UPDATE SET participant_id = coalesce(nullif(excluded.participant_id, ''), p.participant_id);

-- name: RememberParticipant :exec
INSERT INTO removed_participants (season_id, user_id, participant_id, name, listed_handle, login_hash, close_at, team_id)
SELECT p.season_id, p.user_id, p.participant_id, p.name, p.listed_handle, p.login_hash, p.close_at, (
    SELECT m.team_id FROM team_members m JOIN users t ON t.id = m.team_id
    WHERE m.user_id = p.user_id AND t.invited_to = p.season_id LIMIT 1)
FROM participants p WHERE p.season_id = $1 AND p.user_id = $2
ON CONFLICT (season_id, user_id) DO UPDATE
SET participant_id = excluded.participant_id, name = excluded.name, listed_handle = excluded.listed_handle,
    login_hash = excluded.login_hash, close_at = excluded.close_at, team_id = excluded.team_id;

-- Lists a removed participant as they were, and returns the team that they were in, if any.
-- It lists nobody if their id or login has gone to another row meanwhile.
-- name: RestoreParticipant :many
WITH was AS (DELETE FROM removed_participants r WHERE r.season_id = @season_id AND r.user_id = @user_id RETURNING r.*),
restored AS (
    INSERT INTO participants (season_id, user_id, participant_id, name, listed_handle, login_hash, close_at)
    SELECT w.season_id, w.user_id, w.participant_id, w.name, w.listed_handle, w.login_hash, w.close_at FROM was w
    WHERE NOT EXISTS (
        SELECT FROM participants p WHERE p.season_id = w.season_id AND (
            w.participant_id <> '' AND lower(p.participant_id) = lower(w.participant_id)
            OR w.login_hash <> '' AND p.login_hash = w.login_hash))
    ON CONFLICT DO NOTHING RETURNING user_id)
SELECT t.* FROM was JOIN users t ON t.id = was.team_id WHERE t.deleted_at IS NULL AND EXISTS (SELECT FROM restored);

-- name: RemoveParticipant :exec
DELETE FROM participants WHERE season_id = $1 AND user_id = $2;

-- name: SeasonAdmins :many
SELECT u.handle FROM season_admins a JOIN users u ON u.id = a.user_id WHERE a.season_id = $1 ORDER BY lower(u.handle);

-- name: AddSeasonAdmin :exec
INSERT INTO season_admins (season_id, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: RemoveSeasonAdmin :exec
DELETE FROM season_admins WHERE season_id = $1 AND user_id = $2;
