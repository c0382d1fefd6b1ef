-- name: InsertBoard :exec
INSERT INTO boards (id, season_id, map_id, players, rows, cols, body, status, enabling, hidden)
VALUES ($1, $2, $3, $4, $5, $6, $7, 'checking', $8, $9);

-- name: Board :one
SELECT * FROM boards WHERE season_id = $1 AND map_id = $2;

-- name: BoardByID :one
SELECT * FROM boards WHERE id = $1;

-- name: Boards :many
SELECT id, season_id, map_id, players, rows, cols, (CASE WHEN @bodies::boolean THEN body END)::bytea AS body,
       status, enabled, enabling, hidden, reject_code, reject_detail, matches, added_at, awaits_matches
FROM boards WHERE season_id = @season_id ORDER BY added_at, id;

-- name: BoardsInPlay :many
SELECT id, map_id, players FROM boards WHERE season_id = $1 AND enabled AND NOT hidden ORDER BY added_at, id;

-- name: SaveBoard :exec
UPDATE boards SET status = $2, enabled = $3, enabling = $4, reject_code = $5, reject_detail = $6 WHERE id = $1;

-- name: BoardWasUsed :one
SELECT EXISTS (SELECT FROM matches WHERE board_id = $1);

-- name: DeleteBoard :exec
DELETE FROM boards WHERE id = $1;

-- name: RevealBoards :exec
UPDATE boards SET hidden = false WHERE season_id = $1 AND hidden;

-- name: CountBoardMatches :exec
UPDATE boards b SET matches = b.matches + played.n
FROM (SELECT id, count(*) * @each::integer AS n FROM (SELECT unnest(@boards::uuid[]) AS id) AS listed GROUP BY id) AS played
WHERE b.id = played.id;

-- A worker's role may read no more of a board than this.
-- name: BoardBody :one
SELECT body FROM boards WHERE id = $1;
