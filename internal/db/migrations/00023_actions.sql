-- What each entry of the audit log did, in internal/account.

-- +goose Up
ALTER TABLE audit ADD COLUMN action TEXT NOT NULL DEFAULT '';
UPDATE audit SET action = CASE
    WHEN method = 'POST' AND path LIKE '/api/v1/login' THEN 'logIn'
    WHEN method = 'POST' AND path LIKE '/api/v1/setup' THEN 'setUp'
    WHEN method = 'POST' AND path LIKE '/api/v1/me/password' THEN 'changePassword'
    WHEN method = 'PUT' AND path LIKE '/api/v1/admin/games/%/assignment' THEN 'assignGame'
    WHEN method = 'PUT' AND path LIKE '/api/v1/admin/games/%/cover' THEN 'setCover'
    WHEN method = 'DELETE' AND path LIKE '/api/v1/admin/games/%/cover' THEN 'deleteCover'
    WHEN method = 'POST' AND path LIKE '/api/v1/admin/games/%/versions' THEN 'addGameVersion'
    WHEN method = 'POST' AND path LIKE '/api/v1/admin/games/%/rollback' THEN 'rollBackGame'
    WHEN method = 'POST' AND path LIKE '/api/v1/admin/games' THEN 'addGame'
    WHEN method = 'PATCH' AND path LIKE '/api/v1/admin/games/%' THEN 'editGame'
    WHEN method = 'DELETE' AND path LIKE '/api/v1/admin/games/%' THEN 'deleteGame'
    WHEN method = 'PUT' AND path LIKE '/api/v1/admin/nodes/%/drain' THEN 'drainNode'
    WHEN method = 'DELETE' AND path LIKE '/api/v1/admin/nodes/%/drain' THEN 'undrainNode'
    WHEN method = 'DELETE' AND path LIKE '/api/v1/admin/sessions/%' THEN 'endLiveSession'
    WHEN method = 'POST' AND path LIKE '/api/v1/admin/users' THEN 'createUser'
    WHEN method = 'POST' AND path LIKE '/api/v1/admin/users/%/password' THEN 'resetPassword'
    WHEN method = 'PATCH' AND path LIKE '/api/v1/admin/users/%' THEN 'editUser'
    WHEN method = 'DELETE' AND path LIKE '/api/v1/admin/users/%' THEN 'deleteUser'
    WHEN method = 'POST' AND path LIKE '/api/v1/admin/tokens' THEN 'createToken'
    WHEN method = 'DELETE' AND path LIKE '/api/v1/admin/tokens/%' THEN 'revokeToken'
    ELSE '' END;
UPDATE audit SET search = search || ' ' || lower(action) || ' ' || coalesce(
    (SELECT lower(min(title)) FROM games WHERE audit.path || '/' LIKE '/api/v1/admin/games/' || games.id || '/%'), '');
