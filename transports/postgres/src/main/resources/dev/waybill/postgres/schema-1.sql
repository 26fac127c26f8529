-- Version 1 of Waybill's tables. They go in the first schema of the connection's search_path.

create table waybill_schema (
    version integer primary key
);

-- Which queues take a pattern's events.
create table waybill_binding (
    pattern    text not null,
    queue      text not null,
    max_length integer,
    primary key (pattern, queue)
);

-- One row for each event and queue. A row with a token is leased until due_at.
create table waybill_message (
    id       bigint generated always as identity primary key,
    ready_at timestamptz not null default statement_timestamp(), -- its place in the line, to which a release returns it
    due_at   timestamptz not null default statement_timestamp(),
    token    bigint,
    attempt  integer not null default 1,
    returns  integer not null default 0,
    queue    text collate "C" not null,
    headers  text not null default '{}', -- a JSON object; not jsonb, which refuses an escaped NUL
    body     bytea not null,
    -- A row that is too large to fetch would fail every claim, and so block its queue.
    constraint headers_up_to_1_mib check (octet_length(headers) <= 1048576),
    constraint body_up_to_256_mib check (octet_length(body) <= 268435456)
) with (
    -- Every row dies twice, so vacuum by count and without pauses.
    autovacuum_vacuum_scale_factor = 0,
    autovacuum_vacuum_threshold = 20000,
    autovacuum_vacuum_cost_delay = 0
);
create index waybill_message_due on waybill_message (queue, due_at, id);

create table waybill_dead_letter (
    id      bigint generated always as identity,
    died_at timestamptz not null default statement_timestamp(),
    attempt integer not null,
    queue   text collate "C" not null,
    reason  text not null,
    error   text not null,
    headers text not null,
    body    bytea not null,
    primary key (queue, id)
);
create index waybill_dead_letter_age on waybill_dead_letter (queue, died_at);

create table waybill_inbox (
    expires_at timestamptz not null,
    group_name text collate "C" not null,
    pattern    text collate "C" not null,
    message_id text collate "C" not null,
    primary key (group_name, pattern, message_id)
);
create index waybill_inbox_expiry on waybill_inbox (expires_at);

insert into waybill_schema values (1);
