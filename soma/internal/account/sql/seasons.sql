-- name: LockList :exec
SELECT pg_advisory_xact_lock(hashtextextended('participants ' || @season_id::text, 0));

-- name: Participants :many
SELECT u.id, u.handle, u.display_name, p.participant_id, p.close_at,
       EXISTS (SELECT FROM sign_in_methods m WHERE m.user_id = u.id) AS joined,
       coalesce((SELECT t.handle FROM team_members m JOIN users t ON t.id = m.team_id
                 WHERE m.user_id = u.id AND t.invited_to = p.season_id LIMIT 1), '')::text AS team
FROM participants p JOIN users u ON u.id = p.user_id
WHERE p.season_id = $1 AND u.role <> 'team' ORDER BY lower(u.handle);

-- name: AddParticipant :exec
INSERT INTO participants AS p (season_id, user_id, participant_id) VALUES ($1, $2, $3)
ON CONFLICT (season_id, user_id) DO UPDATE SET participant_id = coalesce(nullif(excluded.participant_id, ''), p.participant_id);

-- name: RemoveParticipant :exec
DELETE FROM participants WHERE season_id = $1 AND user_id = $2;

-- Whether a season's admin may hand out a link to an account: their list made it,
-- nobody has taken it over, and it has gained nothing outside their season since.
-- name: Unclaimed :one
SELECT EXISTS (
    SELECT FROM users u
    WHERE u.id = @user_id AND u.invited_to = @season_id::uuid AND u.role = 'competitor'
      AND NOT EXISTS (SELECT FROM sign_in_methods m WHERE m.user_id = u.id)
      AND NOT EXISTS (SELECT FROM season_admins a WHERE a.user_id = u.id)
      AND NOT EXISTS (SELECT FROM participants p WHERE p.user_id = u.id AND p.season_id <> u.invited_to));

-- name: SeasonAdmins :many
SELECT u.handle FROM season_admins a JOIN users u ON u.id = a.user_id WHERE a.season_id = $1 ORDER BY lower(u.handle);

-- name: AddSeasonAdmin :exec
INSERT INTO season_admins (season_id, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: RemoveSeasonAdmin :exec
DELETE FROM season_admins WHERE season_id = $1 AND user_id = $2;
