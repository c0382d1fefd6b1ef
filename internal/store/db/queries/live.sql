-- name: RegisterNode :exec
-- Whoever had this address on this machine before cannot be listening there now.
WITH replaced AS (
    DELETE FROM live_nodes
    WHERE url = @url::text AND url <> '' AND id <> @id::text AND split_part(id, '/', 1) = split_part(@id::text, '/', 1)
)
INSERT INTO live_nodes (id, url) VALUES (@id::text, @url::text)
ON CONFLICT (id) DO UPDATE SET url = excluded.url, beat_at = now();

-- name: DeregisterNode :exec
DELETE FROM live_nodes WHERE id = $1;

-- name: BeatNode :execrows
UPDATE live_nodes SET beat_at = now() WHERE id = $1;

-- name: BuryNodes :exec
DELETE FROM live_nodes WHERE beat_at < now() - make_interval(secs => @lease_seconds::float8);

-- name: OrphanedTables :many
SELECT id FROM live_matches
WHERE NOT over AND (node_id IS NULL OR node_id = @node::text AND id NOT IN (SELECT unnest(@loaded::text[])))
ORDER BY updated_at DESC LIMIT 200;

-- name: AdoptTable :one
UPDATE live_matches SET node_id = @node::text, epoch = epoch + 1
WHERE id = @id AND NOT over AND (node_id IS NULL OR node_id = @node::text)
RETURNING epoch, record;

-- name: LocateTable :one
SELECT m.over, m.record, coalesce(n.url, '')::text AS url
FROM live_matches m LEFT JOIN live_nodes n ON n.id = m.node_id WHERE m.id = $1;

-- name: RequestedTable :one
SELECT match_id FROM live_requests WHERE actor_id = $1 AND key = $2;

-- name: RequestTable :exec
INSERT INTO live_requests (actor_id, key, match_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: CountOwnedTables :one
SELECT count(*) FROM live_matches WHERE owner_id = $1 AND NOT over;

-- name: InsertTable :exec
INSERT INTO live_matches (id, release_id, owner_id, node_id, epoch, public, listing, record)
VALUES (@id, @release_id, @owner_id, @node::text, 1, @public, '', '');

-- name: SaveTable :one
WITH saved AS (
    UPDATE live_matches
    SET epoch = @epoch, over = @over, node_id = CASE WHEN NOT @over THEN node_id END,
        actors = @actors, pools = @pools, listing = @listing, record = @record, updated_at = now()
    WHERE id = @id AND node_id = @node::text AND epoch = @held_epoch
    RETURNING id
), written AS (
    INSERT INTO live_journal (match_id, round, number, page)
    SELECT id, unnest(@rounds::integer[]), unnest(@numbers::integer[]), unnest(@pages::bytea[]) FROM saved
)
SELECT id FROM saved;

-- name: Journal :many
SELECT page FROM live_journal WHERE match_id = $1 AND round = $2 ORDER BY number;

-- name: JournalTail :many
SELECT page FROM live_journal WHERE match_id = $1 AND round = $2 ORDER BY number DESC LIMIT 256;

-- name: Lobbies :many
SELECT id, coalesce(node_id, '')::text AS node FROM live_matches
WHERE NOT over AND @pool::text = ANY (pools) ORDER BY created_at LIMIT 16;

-- name: ListTables :many
SELECT listing FROM live_matches
WHERE NOT over AND CASE WHEN @actor::text = '' THEN public ELSE owner_id = @actor::text OR @actor::text = ANY (actors) END
ORDER BY updated_at DESC LIMIT 200;
