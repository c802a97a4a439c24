-- Whom each entry of the audit log names, and which entries are routine, in internal/account.

-- +goose Up
ALTER TABLE audit ADD COLUMN account TEXT NOT NULL DEFAULT ''; -- whose name its detail has, or ''
ALTER TABLE audit ADD COLUMN routine BOOLEAN NOT NULL DEFAULT FALSE;
-- An id has 16 characters. That of a new account is the last value of the detail.
UPDATE audit SET account = CASE
    WHEN path LIKE '/api/v1/admin/users/%' THEN substr(path, 21, 16)
    WHEN path LIKE '/api/v1/admin/sessions/%' THEN substr(path, 24, 16)
    WHEN detail LIKE '%"user":"%' THEN substr(detail, length(detail) - 17, 16)
    ELSE '' END
WHERE detail LIKE '%"name":%';
CREATE INDEX audit_by_account ON audit (account) WHERE account <> '';
DROP INDEX audit_by_time;
CREATE INDEX audit_by_time ON audit (routine, created_at, id);
