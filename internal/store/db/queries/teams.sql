-- name: TeamMembers :many
SELECT u.id, u.handle FROM team_members m JOIN users u ON u.id = m.user_id
WHERE m.team_id = $1 AND m.joined_at IS NOT NULL ORDER BY lower(u.handle);

-- name: Members :many
SELECT u.id, u.handle, (m.joined_at IS NOT NULL)::boolean AS joined
FROM team_members m JOIN users u ON u.id = m.user_id WHERE m.team_id = $1 ORDER BY lower(u.handle);

-- name: TeamsOf :many
SELECT sqlc.embed(t), (m.joined_at IS NOT NULL)::boolean AS joined
FROM team_members m JOIN users t ON t.id = m.team_id WHERE m.user_id = $1 ORDER BY lower(t.handle);

-- name: PutMember :exec
INSERT INTO team_members AS m (team_id, user_id, joined_at) VALUES ($1, $2, CASE WHEN @joined::boolean THEN now() END)
ON CONFLICT (team_id, user_id) DO UPDATE SET joined_at = coalesce(m.joined_at, excluded.joined_at);

-- name: RemoveMember :execrows
DELETE FROM team_members WHERE team_id = $1 AND user_id = $2;

-- name: Disband :exec
DELETE FROM team_members WHERE team_id = $1;

-- Whether the team has an entry in a season that takes no more entries and is not yet closed.
-- name: TeamIsBeingJudged :one
SELECT EXISTS (
    SELECT FROM versions v JOIN seasons s ON s.id = v.season_id
    WHERE v.owner_id = $1 AND s.closed_at IS NULL AND (s.submissions_close_at <= now() OR s.close_requested_at IS NOT NULL));

-- name: LeaveSeasonTeams :exec
DELETE FROM team_members m USING users t
WHERE t.id = m.team_id AND t.invited_to = @season_id::uuid AND m.user_id = @user_id;
