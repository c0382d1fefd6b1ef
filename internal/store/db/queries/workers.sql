-- What a worker's role may ask of the database.

-- name: BeatWorker :one
SELECT worker_beat(@worker, @name, @arch, @slots, @semantics, @quarantined::text[], @stopping)::boolean AS sidelined;

-- name: ReportRuntimes :one
SELECT report_runtimes(@worker, @states, @ahead)::json;

-- The claims give an empty text if the work no longer waits. They take nothing
-- whose runtimes are not among those that the worker has ready, and say what it lacks.

-- name: ClaimMatch :one
SELECT coalesce(lacks_runtimes(@id, @ready::text[])::text, claim_match(@id, @worker, @token, @lease_ms)::text, '')::text;

-- name: ClaimCheck :one
SELECT coalesce(lacks_runtimes(@id, @ready::text[])::text, claim_check(@id, @worker, @token, @lease_ms)::text, '')::text;

-- name: RenewClaim :one
SELECT renew_claim(@id, @token, @lease_ms)::boolean;

-- name: ReleaseClaim :exec
SELECT release_claim(@id, @token, @fault, @detail, @final);

-- name: FinishMatch :one
SELECT finish_match(@id, @token, @result, @replay)::boolean;

-- name: ReportCheck :one
SELECT report_check(@id, @token, @report)::boolean;

-- name: RuleTooSlow :one
SELECT rule_too_slow(@id, @token, @seats::integer[], @turns::integer[])::boolean;

-- name: ChargeTime :exec
SELECT charge_time(@id, @token, @total_ms::double precision[], @new_ms::double precision[]);
