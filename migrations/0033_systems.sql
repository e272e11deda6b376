ALTER TABLE http_credentials ADD COLUMN auth_header TEXT;
ALTER TABLE http_credentials ADD COLUMN auth_prefix TEXT;
