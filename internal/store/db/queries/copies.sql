-- The first version with the same files or tensors within a scope of unique_weights. What a
-- person or their team has withdrawn, either may send again.
-- name: FirstWithWeights :one
SELECT v.* FROM versions v JOIN seasons s ON s.id = v.season_id
WHERE (v.fingerprint = @fingerprint::text OR (@tensors_hash::text <> '' AND v.tensors_hash = @tensors_hash))
  AND v.status <> 'rejected'
  AND NOT (v.status = 'withdrawn' AND (v.owner_id = @owner_id OR EXISTS (
      SELECT FROM team_members t
      WHERE t.joined_at IS NOT NULL AND (t.team_id = @owner_id AND t.user_id = v.owner_id OR t.team_id = v.owner_id AND t.user_id = @owner_id))))
  AND CASE @scope::text
      WHEN 'game' THEN s.game = @game
      WHEN 'season' THEN s.id = @season_id
      ELSE s.id = @season_id AND v.owner_id = @owner_id
  END
ORDER BY v.id LIMIT 1;

-- name: InsertCopy :execrows
INSERT INTO copies (season_id, owner_id, original_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: Copies :many
SELECT u.handle AS owner, c.sent_at, c.original_id,
       (CASE WHEN u.role = 'team' THEN u.display_name ELSE '' END)::text AS owner_name
FROM copies c JOIN users u ON u.id = c.owner_id
WHERE c.season_id = $1 ORDER BY c.sent_at DESC LIMIT 1000;

-- For versions that admission rejected as copies, what they matched in their own season.
-- name: Originals :many
SELECT v.id, u.handle AS owner, m.name AS model, o.number
FROM versions v
JOIN copies c ON c.season_id = v.season_id AND c.owner_id = v.owner_id
JOIN versions o ON o.id = c.original_id AND o.season_id = v.season_id AND o.tensors_hash = v.tensors_hash
JOIN models m ON m.id = o.model_id
JOIN users u ON u.id = o.owner_id
WHERE v.id = ANY (@ids::uuid[]);
