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
