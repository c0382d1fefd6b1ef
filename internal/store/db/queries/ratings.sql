-- name: FinishedMatches :many
SELECT m.id, m.kind, m.board_id, m.worker_id, m.finished_at,
       s.versions::uuid[] AS versions, s.ranks::integer[] AS ranks, s.scores::bigint[] AS scores, s.think_ms::double precision[] AS think_ms
FROM (SELECT * FROM matches WHERE status = 'finished' AND season_id = @season_id ORDER BY finished_at LIMIT @size::integer) m, LATERAL (
    SELECT array_agg(version_id ORDER BY seat) AS versions, array_agg(rank ORDER BY seat) AS ranks,
           array_agg(score ORDER BY seat) AS scores, array_agg(think_ms ORDER BY seat) AS think_ms
    FROM match_seats WHERE match_id = m.id) s
ORDER BY m.finished_at;

-- name: MarkRated :exec
UPDATE matches m SET status = 'rated', closed_at = now(), listed = r.listed, margin = r.margin, upset = r.upset
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@listed::boolean[]) AS listed,
             unnest(@margins::double precision[]) AS margin, unnest(@upsets::double precision[]) AS upset) AS r
WHERE m.id = r.id;

-- name: ListMatch :exec
UPDATE matches SET listed = true WHERE id = $1;

-- name: MatchSeat :one
SELECT * FROM match_seats WHERE match_id = $1 AND seat = $2;

-- name: AppendLog :copyfrom
INSERT INTO season_log (season_id, seq, kind, match_id, versions, ranks, scores, numbers, at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: Log :many
SELECT * FROM season_log WHERE season_id = @season_id AND seq > @after AND seq <= @through ORDER BY seq LIMIT @size::integer;

-- name: Voids :many
SELECT match_id::uuid FROM season_log WHERE season_id = $1 AND kind = 'void';

-- name: InsertEvents :copyfrom
INSERT INTO rating_events (version_id, seq, season_id, mu_before, sigma_before, rating_before, mu_after, sigma_after, rating_after, at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: DeleteEventsFrom :exec
DELETE FROM rating_events WHERE season_id = $1 AND seq >= $2;

-- name: InsertRating :exec
INSERT INTO ratings (version_id, season_id, owner_id, class, ranked, mu, sigma, rating, think_ms)
VALUES ($1, $2, $3, $4, true, 0, 0, 0, $5);

-- name: Ratings :many
SELECT * FROM ratings WHERE version_id = ANY (@versions::uuid[]);

-- name: SeasonRatings :many
SELECT * FROM ratings WHERE season_id = $1 ORDER BY version_id;

-- name: SaveRatings :exec
UPDATE ratings r
SET mu = n.mu, sigma = n.sigma, rating = n.rating, trend = n.trend, matches = n.matches, round_matches = n.round_matches,
    last_played_at = CASE WHEN n.matches > r.matches THEN now() ELSE r.last_played_at END,
    think_ms = CASE WHEN n.think_ms < 0 THEN r.think_ms ELSE (3 * r.think_ms + n.think_ms) / 4 END
FROM (SELECT unnest(@versions::uuid[]) AS version_id, unnest(@mus::double precision[]) AS mu,
             unnest(@sigmas::double precision[]) AS sigma, unnest(@ratings::double precision[]) AS rating,
             unnest(@trends::double precision[]) AS trend, unnest(@matches::integer[]) AS matches,
             unnest(@round_matches::integer[]) AS round_matches, unnest(@think_ms::double precision[]) AS think_ms) AS n
WHERE r.version_id = n.version_id;

-- name: SetRanked :execrows
UPDATE ratings SET ranked = $2, class = (SELECT v.class FROM versions v WHERE v.id = $1) WHERE version_id = $1;

-- The rows of each table, when an owner may hold so many of them.
-- name: CountTables :many
SELECT ladder::text, sum(least(held, @per_owner::integer))::bigint AS total FROM (
    SELECT coalesce(class, 'open') AS ladder, count(*) AS held FROM ratings WHERE season_id = @season_id AND ranked
    GROUP BY GROUPING SETS ((owner_id), (owner_id, class))) AS owners
GROUP BY ladder;

-- name: MatchesOfVersion :many
SELECT match_id FROM match_seats WHERE version_id = $1 AND finished_at IS NOT NULL;

-- name: MatchesOnBoard :many
SELECT id FROM matches WHERE board_id = $1 AND listed;

-- name: MatchesOfOtherEngines :many
SELECT id FROM matches WHERE season_id = $1 AND listed AND engine_digest <> $2;

-- name: VoidMatches :many
UPDATE matches m SET status = 'voided', withdrawn_reason = @reason
WHERE m.id = ANY (@ids::uuid[]) AND m.season_id = @season_id AND m.status = 'rated' AND m.kind <> 'trial'
RETURNING m.id, m.board_id, coalesce((SELECT l.seq FROM season_log l WHERE l.match_id = m.id AND l.kind = 'match'), 0)::bigint AS seq;

-- name: DeleteStandings :exec
DELETE FROM standings WHERE season_id = $1;

-- name: InsertStandings :copyfrom
INSERT INTO standings (season_id, ladder, version_id, rank, rank_low, rank_high, strength, podium, deviation, by_finals)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- What keeps a season from closing.
-- name: Unsettled :one
SELECT EXISTS (SELECT FROM versions v WHERE v.season_id = @season_id AND v.status IN ('testing', 'verified')) AS admitting,
       (EXISTS (SELECT FROM matches m WHERE m.season_id = @season_id AND m.status IN ('pending', 'running', 'finished'))
        OR EXISTS (SELECT FROM matches m WHERE m.season_id = @season_id AND m.status = 'planned'))::boolean AS playing;

-- name: AllowLongPause :exec
SELECT set_config('idle_in_transaction_session_timeout', '10min', true);
