-- Gives the role rung_worker, if the operator has made it, what a worker needs:
-- the queue, files by digest, and the functions that claim and finish.
DO $$
DECLARE
    queue_table text;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'rung_worker') THEN
        RETURN;
    END IF;
    GRANT SELECT ON goose_db_version, artifacts, cartridges, trust_keys TO rung_worker;
    GRANT SELECT (id, body) ON boards TO rung_worker;
    GRANT EXECUTE ON FUNCTION
        worker_beat, claim_match, claim_check, renew_claim, release_claim, finish_match, report_check,
        rule_too_slow, charge_time, report_runtimes, lacks_runtimes
    TO rung_worker;
    FOR queue_table IN
        SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename LIKE 'river\_%'
    LOOP
        EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO rung_worker', queue_table);
    END LOOP;
END
$$;
