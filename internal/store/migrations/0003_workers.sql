-- +goose Up

-- These functions are every write that a worker can make. They run with their
-- owner's rights, so the worker's role needs none on the ladder's tables.
--
-- Those that set synchronous_commit off do not wait for the disk. If a crash
-- loses such a write the work is done again, with the same result; the commit
-- that rates or judges it does wait, for everything before it too.

-- Announces a worker, or says that it still lives. Returns whether it is sidelined.
-- +goose StatementBegin
CREATE FUNCTION worker_beat(
    worker uuid, its_name text, its_arch text, its_slots integer, its_semantics integer,
    its_quarantined text[], stopping boolean
) RETURNS boolean LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
    INSERT INTO workers (id, name, arch, slots, semantics, quarantined, sidelined_at, sidelined_reason)
    SELECT worker, its_name, its_arch, its_slots, its_semantics, its_quarantined,
           max(sidelined_at), coalesce(max(sidelined_reason), '')
    FROM workers WHERE name = its_name
    ON CONFLICT (id) DO UPDATE
    SET seen_at = now(), quarantined = its_quarantined, stopped_at = CASE WHEN stopping THEN now() END
    RETURNING sidelined_at IS NOT NULL
$$;
-- +goose StatementEnd

-- What a worker needs to play a match: a store.Assignment.
-- +goose StatementBegin
CREATE FUNCTION match_assignment(match uuid) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT json_build_object(
            'match_id', m.id, 'engine_digest', m.engine_digest, 'board_id', m.board_id,
            'seed', m.seed, 'terms', m.terms,
            'seats', (
                SELECT json_agg(json_build_object(
                    'version_id', v.id, 'label', mo.name || ' v' || v.number, 'kind', v.kind, 'max_work', v.max_work,
                    'weights_hash', v.weights_hash, 'manifest_hash', v.manifest_hash) ORDER BY s.seat)
                FROM match_seats s
                JOIN versions v ON v.id = s.version_id
                JOIN models mo ON mo.id = v.model_id
                WHERE s.match_id = m.id))
        FROM matches m WHERE m.id = match);
END
$$;
-- +goose StatementEnd

-- Takes a pending match. Returns its assignment, '"elsewhere"' if it waits for
-- another worker, or null if it no longer waits.
-- +goose StatementBegin
CREATE FUNCTION claim_match(match uuid, worker uuid, token uuid, lease_ms integer)
RETURNS json LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    UPDATE matches m
    SET status = 'running', worker_id = worker, claim_token = token, started_at = now(),
        lease_expires_at = now() + lease_ms * interval '1 millisecond'
    FROM workers w
    WHERE m.id = match AND m.status = 'pending'
      AND w.id = worker AND w.sidelined_at IS NULL AND w.semantics = m.semantics
      AND m.engine_digest <> ALL (w.quarantined);
    IF FOUND THEN
        RETURN match_assignment(match);
    END IF;
    RETURN (SELECT '"elsewhere"'::json FROM matches WHERE id = match AND status = 'pending');
END
$$;
-- +goose StatementEnd

-- Takes a pending check, as claim_match does. Returns its input.
-- +goose StatementBegin
CREATE FUNCTION claim_check(the_check uuid, worker uuid, token uuid, lease_ms integer)
RETURNS json LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    claimed json;
BEGIN
    UPDATE checks c
    SET status = 'running', worker_id = worker, claim_token = token,
        lease_expires_at = now() + lease_ms * interval '1 millisecond'
    FROM workers w
    WHERE c.id = the_check AND c.status = 'pending'
      AND w.id = worker AND w.sidelined_at IS NULL AND w.semantics = c.semantics
      AND w.name <> ALL (c.avoid) AND (c.kind = 'cartridge' OR c.engine_digest <> ALL (w.quarantined))
    RETURNING c.input INTO claimed;
    RETURN coalesce(claimed, (SELECT '"elsewhere"'::json FROM checks WHERE id = the_check AND status = 'pending'));
END
$$;
-- +goose StatementEnd

-- Extends the lease on a match or a check. False means that the claim is lost.
-- +goose StatementBegin
CREATE FUNCTION renew_claim(claimed uuid, token uuid, lease_ms integer)
RETURNS boolean LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
    WITH m AS (
        UPDATE matches SET lease_expires_at = now() + lease_ms * interval '1 millisecond'
        WHERE id = claimed AND claim_token = token AND status = 'running' RETURNING id
    ), c AS (
        UPDATE checks SET lease_expires_at = now() + lease_ms * interval '1 millisecond'
        WHERE id = claimed AND claim_token = token AND status = 'running' RETURNING id
    )
    SELECT EXISTS (SELECT FROM m) OR EXISTS (SELECT FROM c)
$$;
-- +goose StatementEnd

-- Gives a match or a check back. With no fault it only waits again. A fault
-- spends one of three attempts, or all of them if it is final. A match counts
-- MODEL_UNAVAILABLE apart, against its season's refusal_ceiling.
-- +goose StatementBegin
CREATE FUNCTION release_claim(claimed uuid, token uuid, fault text, detail text, final boolean)
RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
    UPDATE matches
    SET attempts = attempts + (fault NOT IN ('', 'MODEL_UNAVAILABLE'))::integer,
        refusals_left = refusals_left - (fault = 'MODEL_UNAVAILABLE')::integer,
        (status, closed_at) = (
            SELECT CASE WHEN spent THEN 'failed' ELSE 'pending' END, CASE WHEN spent THEN now() END
            FROM (SELECT final OR CASE fault
                WHEN '' THEN false
                WHEN 'MODEL_UNAVAILABLE' THEN refusals_left <= 1
                ELSE attempts >= 2
            END AS spent) AS verdict),
        fault_reason = fault, fault_detail = detail,
        claim_token = NULL, lease_expires_at = NULL, job_id = NULL
    WHERE id = claimed AND claim_token = token AND status = 'running';

    UPDATE checks
    SET attempts = attempts + (fault <> '')::integer,
        status = CASE WHEN final OR (fault <> '' AND attempts >= 2) THEN 'failed' ELSE 'pending' END,
        fault_detail = concat_ws(': ', nullif(fault, ''), nullif(detail, '')),
        claim_token = NULL, lease_expires_at = NULL, job_id = NULL
    WHERE id = claimed AND claim_token = token AND status = 'running';
$$;
-- +goose StatementEnd

-- Writes a store.Result and its replay. False means that the claim is lost.
-- Repeating it under the same token changes nothing and is true.
-- +goose StatementBegin
CREATE FUNCTION finish_match(match uuid, token uuid, result json, replay bytea)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    season uuid;
    seats integer;
    written integer;
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    UPDATE matches
    SET status = 'finished', finished_at = now(), lease_expires_at = NULL, fault_reason = '', fault_detail = '',
        reason = result->>'reason', turns = (result->>'turns')::integer,
        result_digest = result->>'result_digest', play_ms = (result->>'play_ms')::double precision
    WHERE id = match AND claim_token = token AND status = 'running'
    RETURNING season_id, seat_count INTO season, seats;
    IF NOT FOUND THEN
        RETURN EXISTS (SELECT FROM matches WHERE id = match AND claim_token = token AND finished_at IS NOT NULL);
    END IF;

    UPDATE match_seats s
    SET rank = r.rank, score = r.score, strikes = r.strikes, forfeited = r.forfeited,
        last_strike = r.last_strike, think_ms = r.think_ms, finished_at = now()
    FROM json_to_recordset(result->'seats') AS r (
        seat integer, rank integer, score bigint, strikes integer, forfeited boolean,
        last_strike text, think_ms double precision)
    WHERE s.match_id = match AND s.seat = r.seat AND r.rank >= 1 AND r.score IS NOT NULL;
    GET DIAGNOSTICS written = ROW_COUNT;
    IF written <> seats THEN
        RAISE EXCEPTION 'the result ranks % of % seats', written, seats USING ERRCODE = 'data_exception';
    END IF;

    INSERT INTO replays (match_id, season_id, body) VALUES (match, season, replay);
    INSERT INTO match_logs (match_id, seat, body)
    SELECT match, r.seat, decode(r.log, 'base64')
    FROM json_to_recordset(result->'seats') AS r (seat integer, log text)
    WHERE r.log <> '';
    RETURN true;
END
$$;
-- +goose StatementEnd

-- Writes a check's report, on the same terms as finish_match.
-- +goose StatementBegin
CREATE FUNCTION report_check(the_check uuid, token uuid, its_report json)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    UPDATE checks SET status = 'reported', report = its_report, lease_expires_at = NULL, fault_detail = ''
    WHERE id = the_check AND claim_token = token AND status = 'running';
    RETURN EXISTS (SELECT FROM checks WHERE id = the_check AND claim_token = token AND report IS NOT NULL);
END
$$;
-- +goose StatementEnd

REVOKE EXECUTE ON FUNCTION
    worker_beat, claim_match, claim_check, renew_claim, release_claim, finish_match, report_check
FROM PUBLIC;
