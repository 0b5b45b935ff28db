CREATE TABLE novu_agents_schema (version BIGINT NOT NULL);

CREATE TABLE novu_agents_conversations (
    id TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL,
    ready_at BIGINT,
    lane TEXT,
    memory TEXT,
    updated_at BIGINT NOT NULL
);
CREATE INDEX novu_agents_conversations_ready ON novu_agents_conversations (ready_at) WHERE ready_at IS NOT NULL;
CREATE INDEX novu_agents_conversations_idle ON novu_agents_conversations (updated_at) WHERE ready_at IS NULL;

CREATE TABLE novu_agents_deliveries (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    state TEXT NOT NULL,
    turn BIGINT,
    updated_at BIGINT NOT NULL,
    reason TEXT,
    signature TEXT,
    entries TEXT,
    body TEXT
);
CREATE INDEX novu_agents_deliveries_conversation ON novu_agents_deliveries (conversation_id, updated_at);
CREATE INDEX novu_agents_deliveries_age ON novu_agents_deliveries (updated_at) WHERE state <> 'waiting';

CREATE TABLE novu_agents_journal (
    delivery_id TEXT NOT NULL,
    step TEXT NOT NULL,
    conversation_id TEXT NOT NULL,
    writer TEXT NOT NULL,
    result TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (delivery_id, step)
);
CREATE INDEX novu_agents_journal_conversation ON novu_agents_journal (conversation_id);
CREATE INDEX novu_agents_journal_age ON novu_agents_journal (updated_at);

INSERT INTO novu_agents_schema (version) VALUES (1);

INSERT INTO novu_agents_conversations VALUES ('6710f3a2c4b5d6e7f8091a2b', 'helpdesk', 1767225616000, '{"places":[{"id":"85c87cf4-bb6c-567e-b144-64b8e818ffc9","agent_id":"helpdesk","arrived":{"secs_since_epoch":1767225601,"nanos_since_epoch":0},"held_bytes":2000,"overlap":"queue","first_awaited":0,"quiet_until":0,"is_retry":false},{"id":"ad005482-6b58-5ae7-812b-23793ac732df","agent_id":"helpdesk","arrived":{"secs_since_epoch":1767225601,"nanos_since_epoch":0},"held_bytes":2000,"overlap":"queue","first_awaited":0,"quiet_until":0,"is_retry":false}],"turn":{"places":1,"attempts":1,"lost_attempts":0,"lease":["00000000-0000-4000-8000-000000000001",1767225616000]},"ready_since":1767225602000,"finished_turns":1}', '{"approvals":[{"id":"call","origin":null,"settlement":{"verdict":"denied","dispatch":"earlier","requested_by":"2026-01-01T00:00:00.000Z"},"clicks":{"requested_at":null,"dispatches":[],"stale":[],"recorded":0},"spent_cards":[]},{"id":"other","origin":{"dispatch":"earlier","dispatched_at":"2026-01-01T00:00:00.000Z","prompted_at":"2026-01-01T00:00:00.000Z","card":null,"is_void":true},"settlement":null,"clicks":{"requested_at":null,"dispatches":[],"stale":[],"recorded":0},"spent_cards":[]}],"changes":{"metadata":{"by_key":{"job":{"turn":0,"at":{"secs_since_epoch":1767225602,"nanos_since_epoch":0},"value":{"value":"started"},"earlier":["nothing"]}},"cleared":null},"rows":[{"turn":0,"id":"msg_1","entry":{"role":"agent","type":"message","content":"Looking","createdAt":"2026-01-01T00:00:02.000Z"},"first_text":"Looking","earlier_lookalikes":0,"is_deleted":false}]},"carried":{}}', 1767225602000);
INSERT INTO novu_agents_deliveries VALUES ('8afb1132-7a86-5ee2-b719-230ce3ff03bc', '6710f3a2c4b5d6e7f8091a2b', 'helpdesk', 'done', 1, 1767225602000, NULL, NULL, '[{"role":"agent","type":"message","content":"Looking","createdAt":"2026-01-01T00:00:02.000Z"}]', NULL);
INSERT INTO novu_agents_deliveries VALUES ('85c87cf4-bb6c-567e-b144-64b8e818ffc9', '6710f3a2c4b5d6e7f8091a2b', 'helpdesk', 'waiting', NULL, 1767225601000, NULL, 't=1767225600000,v1=8603f5c760bb4af0a4a5b83e23f45e7692cc9c9248f7a3fa6bcf2fa004f5a8d6', NULL, '{"version":1,"timestamp":"2026-01-01T00:00:01.000Z","deliveryId":"6710f3a2c4b5d6e7f8091a2b:lost","event":"onMessage","agentId":"helpdesk","conversationId":"6710f3a2c4b5d6e7f8091a2b","integrationIdentifier":"slack-helpdesk","eventsUrl":"unused","message":{"text":"lost"},"conversation":{"metadata":{}},"history":[],"platform":"slack"}');
INSERT INTO novu_agents_deliveries VALUES ('ad005482-6b58-5ae7-812b-23793ac732df', '6710f3a2c4b5d6e7f8091a2b', 'helpdesk', 'waiting', NULL, 1767225601000, NULL, 't=1767225600000,v1=f9d05d7124f281bde2078acb3415efd04094a81d096dea5bdfbeba52d5b9e40e', NULL, '{"version":1,"timestamp":"2026-01-01T00:00:01.000Z","deliveryId":"6710f3a2c4b5d6e7f8091a2b:click","event":"onAction","agentId":"helpdesk","conversationId":"6710f3a2c4b5d6e7f8091a2b","integrationIdentifier":"slack-helpdesk","eventsUrl":"unused","message":null,"conversation":{"metadata":{}},"history":[],"platform":"slack","action":{"id":"tool-approval:approve:call"}}');
INSERT INTO novu_agents_deliveries VALUES ('e2ec4d49-12fb-59c0-9dc8-4f44aabee12d', '6710f3a2c4b5d6e7f8091a2b', 'helpdesk', 'failed', 0, 1767225600000, 'It was given up on.', 't=1767225600000,v1=af757adc554ad17c3ddbab1313fd838d4842441e027b8c6aabf32182ce6223d6', NULL, '{"version":1,"timestamp":"2026-01-01T00:00:01.000Z","deliveryId":"6710f3a2c4b5d6e7f8091a2b:failed","event":"onMessage","agentId":"helpdesk","conversationId":"6710f3a2c4b5d6e7f8091a2b","integrationIdentifier":"slack-helpdesk","eventsUrl":"unused","message":{"text":"failed"},"conversation":{"metadata":{}},"history":[],"platform":"slack"}');
INSERT INTO novu_agents_journal VALUES ('85c87cf4-bb6c-567e-b144-64b8e818ffc9', 'trigger:d3d9bc50-7c02-5c12-b581-f19778c1320e:1', '6710f3a2c4b5d6e7f8091a2b', '00000000-0000-4000-8000-000000000002', 'null', 1767225603000);
INSERT INTO novu_agents_journal VALUES ('85c87cf4-bb6c-567e-b144-64b8e818ffc9', 'post:fb7804ae-b7fd-5a55-b214-9ea0cb648915', '6710f3a2c4b5d6e7f8091a2b', '00000000-0000-4000-8000-000000000002', 'null', 1767225603000);
INSERT INTO novu_agents_journal VALUES ('85c87cf4-bb6c-567e-b144-64b8e818ffc9', 'once:588a41d6-1ecd-593c-9542-3670183f337b', '6710f3a2c4b5d6e7f8091a2b', '00000000-0000-4000-8000-000000000002', '"re_88"', 1767225603000);
