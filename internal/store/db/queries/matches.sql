-- Each Scan query walks one index of listed matches, newest first, from a cursor.

-- name: ScanSeasons :many
SELECT page.id, page.finished_at::timestamptz AS finished_at FROM (SELECT unnest(@keys::uuid[]) AS id) AS k, LATERAL (
    SELECT m.id, m.finished_at FROM matches m
    WHERE m.listed AND m.season_id = k.id AND (m.finished_at, m.id) < (@at::timestamptz, @before::uuid)
    ORDER BY m.finished_at DESC, m.id DESC LIMIT @size::integer) AS page
ORDER BY page.finished_at DESC, page.id DESC LIMIT @size::integer;

-- name: ScanBoards :many
SELECT page.id, page.finished_at::timestamptz AS finished_at FROM (SELECT unnest(@keys::uuid[]) AS id) AS k, LATERAL (
    SELECT m.id, m.finished_at FROM matches m
    WHERE m.listed AND m.board_id = k.id AND (m.finished_at, m.id) < (@at::timestamptz, @before::uuid)
    ORDER BY m.finished_at DESC, m.id DESC LIMIT @size::integer) AS page
ORDER BY page.finished_at DESC, page.id DESC LIMIT @size::integer;

-- name: ScanVersion :many
SELECT m.id, s.finished_at::timestamptz AS finished_at FROM match_seats s JOIN matches m ON m.id = s.match_id
WHERE s.version_id = @key AND s.finished_at IS NOT NULL AND (s.finished_at, s.match_id) < (@at::timestamptz, @before::uuid)
  AND m.listed AND m.season_id = ANY (@seasons::uuid[])
ORDER BY s.finished_at DESC, s.match_id DESC LIMIT @size::integer;

-- name: ScanModel :many
SELECT m.id, s.finished_at::timestamptz AS finished_at FROM match_seats s JOIN matches m ON m.id = s.match_id
WHERE s.model_id = @key AND s.finished_at IS NOT NULL AND (s.finished_at, s.match_id) < (@at::timestamptz, @before::uuid)
  AND m.listed AND m.season_id = ANY (@seasons::uuid[])
ORDER BY s.finished_at DESC, s.match_id DESC LIMIT @size::integer;

-- name: ScanOwner :many
SELECT m.id, s.finished_at::timestamptz AS finished_at FROM match_seats s JOIN matches m ON m.id = s.match_id
WHERE s.owner_id = @key AND s.finished_at IS NOT NULL AND (s.finished_at, s.match_id) < (@at::timestamptz, @before::uuid)
  AND m.listed AND m.season_id = ANY (@seasons::uuid[])
ORDER BY s.finished_at DESC, s.match_id DESC LIMIT @size::integer;

-- name: BoardsNamed :many
SELECT id FROM boards WHERE season_id = ANY (@seasons::uuid[]) AND map_id = @map_id;

-- Matches that are only planned, or were dropped from a plan, are left out.
-- name: PageOwnMatches :many
SELECT DISTINCT own.match_id FROM (SELECT unnest(@owners::uuid[]) AS id) AS owner, LATERAL (
    SELECT DISTINCT s.match_id FROM match_seats s JOIN matches m ON m.id = s.match_id
    WHERE s.owner_id = owner.id AND s.match_id < @before AND (m.job_id IS NOT NULL OR m.status NOT IN ('planned', 'cancelled'))
      AND s.version_id IN (SELECT v.id FROM versions v WHERE v.owner_id = owner.id AND v.season_id = ANY (@seasons::uuid[]))
    ORDER BY s.match_id DESC LIMIT @size::integer) AS own
ORDER BY own.match_id DESC LIMIT @size::integer;

-- name: PageQueue :many
SELECT id FROM matches WHERE status IN ('pending', 'running', 'finished') AND id > @after ORDER BY id LIMIT @size::integer;

-- name: DescribeMatches :many
SELECT m.id, m.season_id, m.kind, m.status, m.listed, m.seed, m.engine_digest, m.reason, m.turns, m.margin, m.upset,
       m.withdrawn_reason, m.fault_reason, m.fault_detail, m.result_digest, m.created_at, m.finished_at,
       b.map_id, b.hidden AS board_hidden,
       EXISTS (SELECT FROM gauntlets g WHERE g.id = m.gauntlet_id AND g.frozen_at IS NOT NULL) AS gauntlet_frozen,
       EXISTS (SELECT FROM replays r WHERE r.match_id = m.id) AS has_replay
FROM matches m JOIN boards b ON b.id = m.board_id
WHERE m.id = ANY (@ids::uuid[]);

-- name: DescribeSeats :many
SELECT sqlc.embed(s), v.number, v.kind, v.class, v.baseline, mo.name AS model, u.handle AS owner,
       (CASE WHEN u.role = 'team' THEN u.display_name ELSE '' END)::text AS owner_name,
       ARRAY(SELECT e.rating_after - e.rating_before
             FROM season_log l JOIN rating_events e ON e.version_id = s.version_id AND e.seq = l.seq
             WHERE l.match_id = s.match_id AND l.kind = 'match')::double precision[] AS rating_change,
       (s.owner_id = ANY (@owners::uuid[]) AND EXISTS (
           SELECT FROM match_logs l WHERE l.match_id = s.match_id AND l.seat = s.seat))::boolean AS has_log
FROM match_seats s
JOIN versions v ON v.id = s.version_id
JOIN models mo ON mo.id = s.model_id
JOIN users u ON u.id = s.owner_id
WHERE s.match_id = ANY (@ids::uuid[])
ORDER BY s.match_id, s.seat;

-- name: Replay :one
SELECT body FROM replays WHERE match_id = $1;

-- name: MatchLog :one
SELECT body FROM match_logs WHERE match_id = $1 AND seat = $2;

-- name: CountPlaying :one
SELECT count(*) FROM matches WHERE season_id = $1 AND status = 'running';

-- name: RecentPace :one
SELECT count(*)::integer AS matches, coalesce(sum(play_ms) / sum(seat_count), 0)::double precision AS seat_ms FROM (
    SELECT m.play_ms, m.seat_count FROM seasons s, LATERAL (
        SELECT play_ms, seat_count, finished_at FROM matches WHERE season_id = s.id AND listed ORDER BY finished_at DESC LIMIT 200) m
    WHERE s.game = $1 ORDER BY m.finished_at DESC LIMIT 200) AS recent;

-- name: ReplayPart :one
SELECT octet_length(body)::bigint AS size, substr(body, sqlc.arg(skipped)::integer + 1, sqlc.arg(most)::integer)::bytea AS part FROM replays WHERE match_id = @match_id;
