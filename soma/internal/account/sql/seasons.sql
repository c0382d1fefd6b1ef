-- name: AddParticipant :exec
INSERT INTO participants AS p (season_id, user_id, participant_id) VALUES ($1, $2, $3)
ON CONFLICT (season_id, user_id) DO UPDATE SET participant_id = coalesce(nullif(excluded.participant_id, ''), p.participant_id);

-- name: RemoveParticipant :exec
DELETE FROM participants WHERE season_id = $1 AND user_id = $2;

-- name: SeasonAdmins :many
SELECT u.handle FROM season_admins a JOIN users u ON u.id = a.user_id WHERE a.season_id = $1 ORDER BY lower(u.handle);

-- name: AddSeasonAdmin :exec
INSERT INTO season_admins (season_id, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: RemoveSeasonAdmin :exec
DELETE FROM season_admins WHERE season_id = $1 AND user_id = $2;
