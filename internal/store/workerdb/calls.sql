-- What a worker's role may ask of the database.

-- name: Artifact :one
SELECT body FROM artifacts WHERE digest = $1;

-- name: BoardBody :one
SELECT body FROM boards WHERE id = $1;

-- name: TrustedKeys :many
SELECT public_key FROM trust_keys WHERE retired_at IS NULL ORDER BY public_key;

-- name: AcceptedCartridges :many
SELECT id, game, engine_digest, archive_digest FROM cartridges WHERE status = 'accepted' ORDER BY uploaded_at;

-- name: Beat :one
SELECT worker_beat(@worker, @name, @arch, @slots, @semantics, @quarantined::text[], @stopping)::boolean AS sidelined;

-- The claims give an empty text if the work no longer waits.

-- name: ClaimMatch :one
SELECT coalesce(claim_match(@id, @worker, @token, @lease_ms)::text, '')::text;

-- name: ClaimCheck :one
SELECT coalesce(claim_check(@id, @worker, @token, @lease_ms)::text, '')::text;

-- name: Renew :one
SELECT renew_claim(@id, @token, @lease_ms)::boolean;

-- name: Release :exec
SELECT release_claim(@id, @token, @fault, @detail, @final);

-- name: FinishMatch :one
SELECT finish_match(@id, @token, @result, @replay)::boolean;

-- name: ReportCheck :one
SELECT report_check(@id, @token, @report)::boolean;

-- name: RuleTooSlow :one
SELECT rule_too_slow(@id, @token, @seats::integer[], @turns::integer[])::boolean;

-- name: ChargeTime :exec
SELECT charge_time(@id, @token, @total_ms::double precision[], @new_ms::double precision[]);
