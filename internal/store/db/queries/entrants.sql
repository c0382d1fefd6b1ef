-- name: Entrant :one
SELECT e.owner_id, o.handle AS owner, e.placed, e.bound, e.disqualified
FROM entrants e JOIN users o ON o.id = e.owner_id
WHERE e.season_id = $1 AND e.user_id = $2;

-- Whether a person or a team takes part, or has tried to where anyone may.
-- name: TakesPart :one
SELECT (EXISTS (SELECT FROM entrants e WHERE e.season_id = @season_id AND @user_id::uuid IN (e.user_id, e.owner_id))
     OR EXISTS (SELECT FROM versions v JOIN seasons s ON s.id = v.season_id
                WHERE v.season_id = @season_id AND v.owner_id = @user_id AND s.entry = 'open' AND NOT v.baseline))::boolean;

-- The teams that have a member or a version in a season.
-- name: SeasonTeams :many
SELECT u.handle, u.display_name FROM users u
WHERE u.role = 'team' AND u.id IN (
    SELECT e.owner_id FROM entrants e WHERE e.season_id = @season_id
    UNION SELECT v.owner_id FROM versions v WHERE v.season_id = @season_id)
ORDER BY u.handle;

-- The running seasons in which a team has an entry, or whose organiser made it.
-- name: SeasonsOfTeam :many
SELECT sqlc.embed(s), clock_timestamp()::timestamptz AS now, (s.id IS NOT DISTINCT FROM t.invited_to)::boolean AS made_it,
       EXISTS (SELECT FROM disqualifications d WHERE d.season_id = s.id AND d.owner_id = t.id AND d.model_id IS NULL) AS disqualified
FROM seasons s JOIN users t ON t.id = @team_id
WHERE s.closed_at IS NULL AND (s.id = t.invited_to OR EXISTS (SELECT FROM stakes k WHERE k.season_id = s.id AND k.owner_id = t.id))
ORDER BY s.created_at;

-- name: KeepPlacesInClosedSeasons :exec
INSERT INTO former_members (season_id, user_id, team_id)
SELECT e.season_id, e.user_id, e.owner_id FROM entrants e JOIN seasons s ON s.id = e.season_id
WHERE e.user_id = @user_id AND e.owner_id = @team_id AND s.closed_at IS NOT NULL
ON CONFLICT DO NOTHING;

-- Versions that play or wait though nobody stands for their owner, and those that are set aside though somebody does.
-- name: VersionsOutOfPlace :many
WITH standing AS MATERIALIZED (SELECT e.user_id, e.owner_id FROM entrants e WHERE e.season_id = @season_id AND NOT e.disqualified)
SELECT sqlc.embed(v), (v.owner_id IN (
    SELECT p.user_id FROM standing p
    UNION ALL
    SELECT t.team_id FROM standing p JOIN team_members t ON t.user_id = p.user_id AND t.joined_at IS NOT NULL))::boolean AS stands_elsewhere
FROM versions v JOIN models m ON m.id = v.model_id
WHERE v.season_id = @season_id AND NOT v.baseline AND CASE
    WHEN v.owner_id NOT IN (SELECT owner_id FROM standing) THEN v.chosen OR v.status IN ('testing', 'verified', 'active')
    WHEN v.status <> 'withdrawn' OR m.retired_at IS NOT NULL THEN false
    WHEN v.reject_code = 'REMOVED' THEN EXISTS (SELECT FROM participants l WHERE l.season_id = v.season_id AND l.user_id = v.owner_id)
    ELSE v.reject_code IN ('NOT_A_PARTICIPANT', 'STANDS_ELSEWHERE')
END
ORDER BY v.id DESC;

-- What counts toward the quotas of a submission: the owner's versions, and those that the sender sent for others.
-- name: VersionsCharged :many
SELECT * FROM versions WHERE season_id = @season_id AND (owner_id = @owner_id OR sent_by = @sent_by::uuid) ORDER BY submitted_at;

-- name: LiveVersionsOfModel :many
SELECT v.* FROM versions v JOIN seasons s ON s.id = v.season_id WHERE v.model_id = $1 AND s.closed_at IS NULL ORDER BY v.id DESC;

-- Where each participant stands. The team is empty for one who stands alone.
-- name: EntrantTeams :many
SELECT e.user_id, e.disqualified, coalesce(t.handle, '')::text AS team, coalesce(t.display_name, '')::text AS team_name,
       p.close_at AS team_deadline
FROM entrants e
LEFT JOIN users t ON t.id = e.owner_id AND t.role = 'team'
LEFT JOIN participants p ON p.season_id = e.season_id AND p.user_id = t.id
WHERE e.season_id = $1;
