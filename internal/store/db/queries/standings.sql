-- A page of the open table. An owner holds at most per_owner rows; 0 is no limit.
-- name: OpenTable :many
SELECT r.version_id FROM ratings r
WHERE r.season_id = @season_id AND r.ranked AND (@per_owner::integer = 0 OR @per_owner > (
    SELECT count(*) FROM ratings o
    WHERE o.season_id = r.season_id AND o.owner_id = r.owner_id AND o.ranked AND (-o.rating, o.version_id) < (-r.rating, r.version_id)))
ORDER BY r.rating DESC, r.version_id LIMIT @size::integer OFFSET @skip::integer;

-- name: ClassTable :many
SELECT r.version_id FROM ratings r
WHERE r.season_id = @season_id AND r.class = @class AND r.ranked AND (@per_owner::integer = 0 OR @per_owner > (
    SELECT count(*) FROM ratings o
    WHERE o.season_id = r.season_id AND o.owner_id = r.owner_id AND o.class = r.class AND o.ranked
      AND (-o.rating, o.version_id) < (-r.rating, r.version_id)))
ORDER BY r.rating DESC, r.version_id LIMIT @size::integer OFFSET @skip::integer;

-- name: FrozenTable :many
SELECT * FROM standings WHERE season_id = @season_id AND ladder = @ladder AND rank > @skip::integer ORDER BY rank LIMIT @size::integer;

-- name: TableRows :many
SELECT sqlc.embed(r), v.model_id, m.name AS model, u.handle AS owner,
       (CASE WHEN u.role = 'team' THEN u.display_name ELSE '' END)::text AS owner_name,
       v.number, v.kind, v.size_bytes, v.baseline,
       ARRAY(SELECT e.rating_after FROM rating_events e WHERE e.version_id = r.version_id ORDER BY e.seq DESC LIMIT 12)::double precision[] AS history
FROM (SELECT unnest(@versions::uuid[]) AS id, generate_series(1, cardinality(@versions::uuid[])) AS place) AS page
JOIN ratings r ON r.version_id = page.id
JOIN versions v ON v.id = page.id
JOIN models m ON m.id = v.model_id
JOIN users u ON u.id = v.owner_id
ORDER BY page.place;

-- The places in the log of a version's first event since a time, and of its last.
-- name: EventSpan :one
SELECT coalesce((SELECT f.seq FROM rating_events f WHERE f.version_id = @version_id AND f.at >= @since ORDER BY f.seq LIMIT 1), 0)::bigint AS first,
       coalesce((SELECT max(l.seq) FROM rating_events l WHERE l.version_id = @version_id), 0)::bigint AS last;

-- A version's latest event at or before each of some places in the log.
-- name: EventsAt :many
SELECT e.at, e.rating_after AS rating, e.mu_after AS mu, e.sigma_after AS sigma FROM rating_events e
WHERE e.version_id = @version_id AND e.seq = ANY (ARRAY(
    SELECT (SELECT max(f.seq) FROM rating_events f WHERE f.version_id = @version_id AND f.seq <= mark.seq)
    FROM (SELECT unnest(@marks::bigint[]) AS seq) AS mark))
ORDER BY e.seq;

-- name: Podium :many
SELECT s.ladder, s.podium AS place, s.version_id::text AS version_id, v.model_id::text AS model_id, m.name AS model, u.handle AS owner,
       (CASE WHEN u.role = 'team' THEN u.display_name ELSE '' END)::text AS owner_name,
       v.number AS version
FROM standings s
JOIN versions v ON v.id = s.version_id
JOIN models m ON m.id = v.model_id
JOIN users u ON u.id = v.owner_id
WHERE s.season_id = $1 AND s.podium > 0
ORDER BY s.ladder <> 'open', s.ladder, s.podium;

-- name: ParticipantIDs :many
SELECT u.handle, p.participant_id FROM participants p JOIN users u ON u.id = p.user_id WHERE p.season_id = $1;

-- Those of some seasons whose standings are hidden now.
-- name: HidingSeasons :many
SELECT id FROM seasons
WHERE id = ANY (@ids::uuid[]) AND closed_at IS NULL AND spec->'rules'->'standings'->>'visibility' = 'hidden_until_close';

-- A model's latest results in a season, once for each other seat. With sealed,
-- only those of matches in which one of the witnesses sat.
-- name: Encounters :many
SELECT own.match_id, b.map_id, own.rank::integer AS rank,
       coalesce(other.rank, 0)::integer AS rival_rank, other.model_id AS rival_id
FROM (SELECT s.match_id, s.seat, s.rank, m.board_id FROM match_seats s JOIN matches m ON m.id = s.match_id
      WHERE s.model_id = @model_id AND s.finished_at IS NOT NULL AND m.season_id = @season_id AND m.status = 'rated' AND m.kind = 'ladder'
        AND (NOT @sealed::boolean OR EXISTS (SELECT FROM match_seats w WHERE w.match_id = m.id AND w.owner_id = ANY (@witnesses::uuid[])))
      ORDER BY s.finished_at DESC LIMIT 5000) AS own
JOIN boards b ON b.id = own.board_id
LEFT JOIN match_seats other ON other.match_id = own.match_id AND other.seat <> own.seat
ORDER BY own.match_id;
