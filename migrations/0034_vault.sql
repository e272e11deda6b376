-- Where in the operator's vault a secret's value is. Such a secret has no `value`.
ALTER TABLE secrets ADD COLUMN vault TEXT;
